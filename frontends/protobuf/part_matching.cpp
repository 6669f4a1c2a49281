#include "frontends/protobuf/part_matching.h"

#include <algorithm>
#include <ranges>
#include <unordered_map>

#include "frontends/protobuf/lexer.h"

namespace graphlens::proto {
namespace {

using Words = std::vector<std::string_view>;

/// A word in more texts than this does not tell them apart.
constexpr std::size_t most_sharers = 8;
/// Names come first; a long list of numbers adds nothing.
constexpr std::size_t most_words = 256;
constexpr double least_similarity = 0.5;

/// Sorted, and each once.
Words words_of(std::string_view text) {
  Words words;
  for (Lexer in(text); !in.at_end() && words.size() < most_words; in.advance()) {
    if (in.token().kind != TokenKind::symbol) words.push_back(in.token().text);
  }
  std::ranges::sort(words);
  words.erase(std::ranges::unique(words).begin(), words.end());
  return words;
}

double similarity(const Words& a, const Words& b) {
  const auto shared =
      std::ranges::count_if(a, [&](std::string_view word) { return std::ranges::binary_search(b, word); });
  return 2.0 * static_cast<double>(shared) / static_cast<double>(a.size() + b.size());
}

class PartMatcher {
 public:
  PartMatcher(std::span<const std::string_view> before, std::span<const std::string_view> after)
      : before_(before), after_(after), origins_(after.size()), is_taken_(before.size()) {}

  std::vector<std::optional<std::size_t>> match() && {
    match_ends();
    match_equal();
    match_similar();
    match_by_place();
    return std::move(origins_);
  }

 private:
  void pair(std::size_t from, std::size_t to) {
    if (origins_[to] || is_taken_[from]) return;
    origins_[to] = from;
    is_taken_[from] = true;
  }

  void match_ends() {
    const std::size_t shorter = std::min(before_.size(), after_.size());
    for (std::size_t at = 0; at < shorter && before_[at] == after_[at]; ++at) pair(at, at);
    for (std::size_t back = 1; back <= shorter && before_.last(back)[0] == after_.last(back)[0]; ++back)
      pair(before_.size() - back, after_.size() - back);
  }

  void match_equal() {
    std::unordered_map<std::string_view, std::vector<std::size_t>> places;
    for (std::size_t from = before_.size(); from-- > 0;) {
      if (!is_taken_[from]) places[before_[from]].push_back(from);
    }
    for (std::size_t to = 0; to < after_.size(); ++to) {
      const auto found = origins_[to] ? places.end() : places.find(after_[to]);
      if (found == places.end() || found->second.empty()) continue;
      pair(found->second.back(), to);
      found->second.pop_back();
    }
  }

  void match_similar() {
    struct Candidate {
      double score;
      std::size_t from;
      std::size_t to;
    };
    std::vector<Words> old_words(before_.size());
    std::unordered_map<std::string_view, std::vector<std::size_t>> sharers;
    for (std::size_t from = 0; from < before_.size(); ++from) {
      if (!is_taken_[from]) old_words[from] = words_of(before_[from]);
      for (const std::string_view word : old_words[from]) sharers[word].push_back(from);
    }
    std::erase_if(sharers, [](const auto& entry) { return entry.second.size() > most_sharers; });

    std::vector<Candidate> candidates;
    for (std::size_t to = 0; to < after_.size(); ++to) {
      const Words words = origins_[to] ? Words() : words_of(after_[to]);
      std::vector<std::size_t> related;
      for (const std::string_view word : words) {
        if (const auto found = sharers.find(word); found != sharers.end())
          related.append_range(found->second);
      }
      std::ranges::sort(related);
      related.erase(std::ranges::unique(related).begin(), related.end());
      for (const std::size_t from : related) {
        if (const double score = similarity(words, old_words[from]); score >= least_similarity)
          candidates.push_back({score, from, to});
      }
    }
    std::ranges::stable_sort(candidates, std::greater(), &Candidate::score);
    for (const Candidate& candidate : candidates) pair(candidate.from, candidate.to);
  }

  void match_by_place() {
    std::size_t next = 0;
    for (std::size_t to = 0; to < after_.size(); ++to) {
      if (next < before_.size()) pair(next, to);
      if (origins_[to]) next = *origins_[to] + 1;
    }
  }

  std::span<const std::string_view> before_;
  std::span<const std::string_view> after_;
  std::vector<std::optional<std::size_t>> origins_;
  std::vector<bool> is_taken_;
};

}  // namespace

std::vector<std::optional<std::size_t>> match_parts(std::span<const std::string_view> before,
                                                    std::span<const std::string_view> after) {
  if (before.size() == 1 && after.size() == 1) return {0UZ};
  return PartMatcher(before, after).match();
}

}  // namespace graphlens::proto
