#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace graphlens {

/// Finds what a mistyped word may have meant among the candidates that it is shown.
class Speller {
 public:
  explicit Speller(std::string_view typed, std::size_t most = 1);

  /// The candidate must outlive the speller.
  void consider(std::string_view candidate);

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

/// "; did you mean 'x'?", or nothing.
std::string did_you_mean(const Speller& speller);

}  // namespace graphlens
