#include "core/support/spelling.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>

namespace graphlens {
namespace {

/// Longer differing parts are never one word mistyped.
constexpr std::size_t longest_compared = 96;

bool same_letter(char a, char b) {
  return std::tolower(static_cast<unsigned char>(a)) == std::tolower(static_cast<unsigned char>(b));
}

/// Edits (a swap of neighbours is one; case is free), or more than `limit` as soon as that is certain.
std::size_t edit_distance(std::string_view a, std::string_view b, std::size_t limit) {
  if (std::max(a.size(), b.size()) - std::min(a.size(), b.size()) > limit) return limit + 1;
  while (!a.empty() && !b.empty() && a.front() == b.front()) a.remove_prefix(1), b.remove_prefix(1);
  while (!a.empty() && !b.empty() && a.back() == b.back()) a.remove_suffix(1), b.remove_suffix(1);
  if (std::max(a.size(), b.size()) > longest_compared) return limit + 1;

  std::array<std::array<unsigned char, longest_compared + 1>, 3> rows{};
  for (std::size_t j = 0; j <= b.size(); ++j) rows[0][j] = static_cast<unsigned char>(j);
  for (std::size_t i = 1; i <= a.size(); ++i) {
    auto& row = rows[i % 3];
    const auto& above = rows[(i + 2) % 3];
    const auto& two_above = rows[(i + 1) % 3];
    row[0] = static_cast<unsigned char>(i);
    std::size_t best = i;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      int cost =
          std::min({above[j] + 1, row[j - 1] + 1, above[j - 1] + (same_letter(a[i - 1], b[j - 1]) ? 0 : 1)});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
        cost = std::min(cost, two_above[j - 2] + 1);
      }
      row[j] = static_cast<unsigned char>(cost);
      best = std::min<std::size_t>(best, row[j]);
    }
    if (best > limit) return limit + 1;
  }
  return rows[a.size() % 3][b.size()];
}

/// Whether one name is the other under a scope or with a suffix: "x" and "encoder/x", "x" and "x:0".
bool differs_by_affix(std::string_view a, std::string_view b) {
  if (a.size() > b.size()) std::swap(a, b);
  if (a.empty() || a.size() == b.size()) return false;
  constexpr std::string_view separators = "/._:-";
  return (b.ends_with(a) && separators.contains(b[b.size() - a.size() - 1])) ||
         (b.starts_with(a) && separators.contains(b[a.size()]));
}

}  // namespace

Speller::Speller(std::string_view typed, std::size_t most)
    : typed_(typed), most_(most), limit_(std::min<std::size_t>((typed.size() + 1) / 3, 4)) {}

void Speller::consider(std::string_view candidate) {
  if (candidate.empty() || candidate == typed_) return;
  std::size_t distance = edit_distance(typed_, candidate, limit_);
  if (distance > limit_) {
    if (!differs_by_affix(typed_, candidate)) return;
    distance = limit_ + 1;
  }
  if (std::ranges::contains(matches_, candidate, &Match::text)) return;
  matches_.insert(std::ranges::upper_bound(matches_, distance, {}, &Match::distance), {distance, candidate});
  if (matches_.size() > most_) matches_.pop_back();
}

std::vector<std::string_view> Speller::nearest() const {
  std::vector<std::string_view> texts;
  texts.reserve(matches_.size());
  for (const Match& match : matches_) texts.push_back(match.text);
  return texts;
}

std::string did_you_mean(const Speller& speller) {
  const auto nearest = speller.nearest();
  return nearest.empty() ? std::string() : fmt::format("; did you mean '{}'?", nearest.front());
}

}  // namespace graphlens
