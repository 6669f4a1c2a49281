#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace graphlens {

/// Finds what a mistyped word may have meant among the candidates that it is shown.
class Speller {
 public:
  explicit Speller(std::string_view typed, std::size_t most = 1);

  /// Returns whether the candidate is now the nearest. It must outlive the speller.
  bool consider(std::string_view candidate);

  /// Nearest first; among equals, in the order shown. Empty where nothing is close.
  [[nodiscard]] std::vector<std::string_view> nearest() const;

 private:
  struct Match {
    std::size_t distance;
    std::string_view text;
  };

  std::string_view typed_;
  std::size_t most_;
  std::size_t limit_;
  std::vector<Match> matches_;
};

/// Picks the candidates for a `Speller`, where many names are looked up among many. The first lookups get
/// every word. Later ones get the typed name's neighbours in three sorted orders, so the total time is
/// linear.
class Dictionary {
 public:
  struct Word {
    std::string_view text;
    std::uint32_t id = 0;
  };

  /// Ids must increase, and all words be added before the first lookup. The text must outlive the dictionary.
  void add(std::string_view text, std::uint32_t id) { words_.push_back({text, id}); }
  /// By increasing id. Valid until the next call.
  std::span<const Word> candidates(std::string_view typed);

 private:
  std::vector<Word> words_;
  std::size_t lookups_ = 0;
  /// For each order, the sort key and the position of every word.
  std::array<std::vector<std::pair<std::string, std::uint32_t>>, 3> sorted_;
  std::vector<Word> neighbours_;
};

/// "; did you mean 'x'?", or nothing.
std::string did_you_mean(const Speller& speller);

}  // namespace graphlens
