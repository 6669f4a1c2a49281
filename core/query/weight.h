#pragma once

#include <cstdint>
#include <optional>

#include "core/index/index.h"

namespace graphlens {

/// The data behind a value: an initializer, or what a literal node holds.
class Weight {
 public:
  /// Nothing if the value is neither.
  static std::optional<Weight> of(const Index& index, ValueId value);

  [[nodiscard]] ValueId value() const { return value_; }
  /// Valid as long as this object is. A literal's plain numbers and strings appear as a tensor too.
  [[nodiscard]] Tensor tensor() const;
  /// A sparse tensor counts as the dense one that it stands for; a broken shape as 0.
  [[nodiscard]] std::uint64_t elements() const;
  /// Of the data as it is stored, varints counted at their raw size.
  [[nodiscard]] std::uint64_t bytes() const;

 private:
  Weight(ValueId value, const Tensor* stored, const Attribute* plain, std::size_t length)
      : value_(value), stored_(stored), plain_(plain), length_(static_cast<std::int64_t>(length)) {}

  ValueId value_;
  /// One of the two is set.
  const Tensor* stored_;
  const Attribute* plain_;
  std::int64_t length_;
};

}  // namespace graphlens
