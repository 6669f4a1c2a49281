#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/analysis/analysis.h"

namespace graphlens {

/// A number or a formula: a sum of known dims. It may be longer than one `Dim` can be.
class Amount {
 public:
  Amount() = default;
  explicit Amount(const Dim& term) { add(term); }

  void add(const Dim& term);
  Amount& operator+=(const Amount& other);
  /// Nothing if a product is too large to be known.
  [[nodiscard]] std::optional<Amount> times(const Dim& factor) const;

  [[nodiscard]] bool is_zero() const { return parts_.empty(); }
  [[nodiscard]] std::optional<std::int64_t> number() const;
  /// Their sum is the amount.
  [[nodiscard]] const std::vector<Dim>& parts() const { return parts_; }
  /// As Python would read it.
  [[nodiscard]] std::string text() const;

 private:
  std::vector<Dim> parts_;
};

/// The sizes that a cost may depend on. Each has a sample value, at which formulas are compared.
class CostSymbols {
 public:
  using Samples = std::map<std::string, std::int64_t, std::less<>>;

  /// Those of the model's inputs.
  explicit CostSymbols(const Analysis& analysis);

  /// A new symbol for how often a loop runs, or the number that was asked of it.
  Dim add_iterations();

  /// With the numbers that were asked. Unknown if it has a symbol that no input has.
  [[nodiscard]] Dim resolve(const Dim& dim) const;
  [[nodiscard]] double estimate(const Dim& dim) const;
  [[nodiscard]] double estimate(const Amount& amount) const;

  /// Of those that no single number was asked of.
  [[nodiscard]] const Samples& samples() const { return samples_; }
  [[nodiscard]] bool has(std::string_view name) const { return values_.contains(name); }

 private:
  std::vector<AskedSize> asked_;
  /// By each name that a symbol goes by: itself, or its number.
  std::map<std::string, Dim, std::less<>> values_;
  Samples samples_;
  std::size_t loops_ = 0;
};

}  // namespace graphlens
