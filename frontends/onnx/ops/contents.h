#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "core/ops/context.h"

/// Moving and combining the contents of small tensors.
namespace graphlens::onnx {

using Numbers = std::vector<std::int64_t>;

/// The sizes of a tensor that is small enough to carry contents.
std::optional<Numbers> small_shape(const Shape& shape);

/// As whole numbers, floats included; unknown where they are not known or not whole. Nothing if not small.
std::optional<Dims> elements_of(const Fact& fact);
/// Nothing unless all are constants.
std::optional<std::vector<double>> reals_of(const Fact& fact);
inline bool has_contents(const Fact& fact) { return fact.elements || fact.reals; }

/// For ops that change the shape and keep the elements in order.
void copy_contents(const Fact& from, Fact& to);

/// Fills `to`, whose shape is set, from `from`. `source` maps an index of `to` to the index in `from`.
void move_contents(const Fact& from, Fact& to, const std::function<Numbers(Numbers)>& source);

/// The flat position, in a tensor of shape `from`, of each element of its broadcast to `to`.
std::vector<std::size_t> broadcast_positions(const Numbers& from, const Numbers& to);

/// An op's list of numbers that is an attribute in old opsets and an input in new ones.
struct ListArgument {
  bool is_given = false;
  /// Nothing if it is not given, or not known.
  std::optional<Numbers> numbers;
};

ListArgument list_argument(const OpContext& op, std::string_view attribute, std::size_t slot);

/// Fails unless the string attribute, if given, is one of these.
void require_one_of(const OpContext& op, std::string_view attribute,
                    std::initializer_list<std::string_view> choices);

}  // namespace graphlens::onnx
