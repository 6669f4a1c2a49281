#include "core/support/spelling.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "core/support/parsing.h"

namespace graphlens {
namespace {

/// Two names that differ over a longer stretch are not a typo of each other.
constexpr std::size_t longest_compared = 96;

bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

/// The Damerau-Levenshtein distance, ignoring case; or some number over `limit` if it exceeds that.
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
    // Cells further than `limit` from the diagonal exceed it, so only those that border the band are set.
    const std::size_t first = i > limit ? i - limit : 1;
    const std::size_t last = std::min(b.size(), i + limit);
    if (first > 1) row[first - 1] = static_cast<unsigned char>(limit + 1);
    if (last < b.size()) row[last + 1] = static_cast<unsigned char>(limit + 1);
    std::size_t best = i;
    for (std::size_t j = first; j <= last; ++j) {
      int cost = std::min({above[j] + 1, row[j - 1] + 1,
                           above[j - 1] + (lower_letter(a[i - 1]) == lower_letter(b[j - 1]) ? 0 : 1)});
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

/// A typo leaves a name near the one that was meant in at least one order: by its start, by its end, or by
/// the numbers in it. The last one brings together the few names of one layer.
std::array<std::string, 3> sort_keys(std::string_view name) {
  const std::string folded = lower_case(name);
  std::string numbers;
  for (std::size_t at = 0; at < name.size(); ++at) {
    if (is_digit(name[at]))
      numbers += name[at];
    else if (at > 0 && is_digit(name[at - 1]))
      numbers += ',';
  }
  if (!numbers.ends_with(',')) numbers += ',';
  return {folded, std::string(folded.rbegin(), folded.rend()), numbers + ' ' + folded};
}

}  // namespace

Speller::Speller(std::string_view typed, std::size_t most)
    : typed_(typed), most_(most), limit_(std::min<std::size_t>((typed.size() + 1) / 3, 4)) {}

bool Speller::consider(std::string_view candidate) {
  if (candidate.empty() || candidate == typed_) return false;
  // Once the list is full, only a nearer candidate matters.
  const std::size_t to_beat = matches_.size() == most_ ? matches_.back().distance : limit_ + 2;
  if (to_beat == 0) return false;
  const std::size_t limit = std::min(limit_, to_beat - 1);
  std::size_t distance = edit_distance(typed_, candidate, limit);
  if (distance > limit) {
    distance = limit_ + 1;
    if (distance >= to_beat || !differs_by_affix(typed_, candidate)) return false;
  }
  if (std::ranges::contains(matches_, candidate, &Match::text)) return false;
  const auto place = std::ranges::upper_bound(matches_, distance, {}, &Match::distance);
  const bool is_nearest = place == matches_.begin();
  matches_.insert(place, {distance, candidate});
  if (matches_.size() > most_) matches_.pop_back();
  return is_nearest;
}

std::vector<std::string_view> Speller::nearest() const {
  std::vector<std::string_view> texts;
  texts.reserve(matches_.size());
  for (const Match& match : matches_) texts.push_back(match.text);
  return texts;
}

std::span<const Dictionary::Word> Dictionary::candidates(std::string_view typed) {
  constexpr std::ptrdiff_t reach = 12;
  constexpr std::size_t least_full_lookups = 4;
  constexpr std::size_t cheap_comparisons = 50'000;
  ++lookups_;
  if (words_.size() <= 6 * reach || lookups_ <= least_full_lookups ||
      lookups_ * words_.size() <= cheap_comparisons)
    return words_;

  if (sorted_.front().empty()) {
    for (std::uint32_t position = 0; position < words_.size(); ++position) {
      auto keys = sort_keys(words_[position].text);
      for (std::size_t order = 0; order < keys.size(); ++order)
        sorted_[order].emplace_back(std::move(keys[order]), position);
    }
    for (auto& sorted : sorted_) std::ranges::sort(sorted);
  }
  neighbours_.clear();
  auto keys = sort_keys(typed);
  for (std::size_t order = 0; order < keys.size(); ++order) {
    const auto& sorted = sorted_[order];
    const auto place = std::ranges::lower_bound(sorted, std::pair(std::move(keys[order]), std::uint32_t{0}));
    const auto end = std::ranges::next(place, reach, sorted.end());
    for (auto at = std::ranges::prev(place, reach, sorted.begin()); at != end; ++at)
      neighbours_.push_back(words_[at->second]);
  }
  std::ranges::sort(neighbours_, {}, &Word::id);
  return neighbours_;
}

std::string did_you_mean(const Speller& speller) {
  const auto nearest = speller.nearest();
  return nearest.empty() ? std::string() : fmt::format("; did you mean '{}'?", nearest.front());
}

}  // namespace graphlens
