#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <vector>

namespace graphlens {

/// The sizes that one symbol may have: stretches of sizes, each with a pattern that repeats.
class SizeSet {
 public:
  /// Past this, a pattern is not worked out.
  static constexpr std::size_t longest_period = 8192;
  static constexpr std::int64_t endless = std::numeric_limits<std::int64_t>::max();

  /// Size `n` is allowed if `pattern[n % pattern.size()]` is set.
  using Pattern = std::vector<bool>;

  /// The allowed sizes from `first` to `last`, both included.
  struct Stretch {
    std::int64_t first = 0;
    std::int64_t last = endless;
    Pattern pattern{true};

    [[nodiscard]] bool allows(std::int64_t size) const {
      return pattern[static_cast<std::size_t>(size) % pattern.size()];
    }
    bool operator==(const Stretch&) const = default;
  };

  /// Gives the sizes from `first` on another pattern. Each call must start later than the one before.
  void set_from(std::int64_t first, Pattern pattern);
  /// Nothing if the common period would be too long.
  [[nodiscard]] std::optional<SizeSet> intersect(const SizeSet& other) const;

  [[nodiscard]] bool contains(std::int64_t size) const { return stretch_at(size).allows(size); }
  /// The first of `from`, `from + step` and so on that is in the set or, if not `is_in`, outside it.
  [[nodiscard]] std::optional<std::int64_t> next(std::int64_t from, bool is_in = true,
                                                 std::int64_t step = 1) const;
  /// The largest from 1 to `from`.
  [[nodiscard]] std::optional<std::int64_t> previous(std::int64_t from) const;
  /// From 1 up; the larger of two that are equally near.
  [[nodiscard]] std::optional<std::int64_t> nearest(std::int64_t size) const;
  /// `endless` if there is no end. The set must have a size from 1 up.
  [[nodiscard]] std::int64_t largest() const;

  /// Its sizes from 1 up as few stretches, whose ends are allowed sizes.
  [[nodiscard]] std::vector<Stretch> summary() const;

  bool operator==(const SizeSet&) const = default;

 private:
  [[nodiscard]] const Stretch& stretch_at(std::int64_t size) const;
  /// `start`, made as long as the set has its pattern.
  [[nodiscard]] Stretch widen(const Stretch& start) const;
  void add_intervals(std::int64_t first, std::int64_t last, std::vector<Stretch>& found) const;

  /// They cover all sizes from 0, in order.
  std::vector<Stretch> stretches_{1};
};

}  // namespace graphlens
