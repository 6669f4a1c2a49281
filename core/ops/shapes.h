#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/ops/context.h"

/// What shape rules share. Each `require` ends the rule with a located fault where the inputs cannot fit, and
/// leaves a requirement where that depends on their sizes.
namespace graphlens {

using Numbers = std::vector<std::int64_t>;

/// A list of integers, or one, that a node may hold as an attribute or read as an input.
struct Argument {
  bool is_given = false;
  /// Each may be unknown. Nothing if it is not given, or not even its length is known.
  Shape values;
  std::string_view attribute = "axes";
  /// Set if it is an input.
  std::optional<std::size_t> slot;

  [[nodiscard]] std::optional<Numbers> numbers() const { return values ? numbers_of(*values) : std::nullopt; }
  [[nodiscard]] Dim single() const { return values && values->size() == 1 ? values->front() : Dim(); }
  /// Its input's contents, or else the data's shape.
  [[nodiscard]] Blame blame() const { return slot ? Blame::contents(*slot) : Blame::shape(0); }
};

Argument from_input(const OpContext& op, std::size_t slot);
Argument from_attribute(const OpContext& op, std::string_view name,
                        std::optional<std::int64_t> fallback = {});
/// The attribute if the node has it, and else the input.
Argument from_either(const OpContext& op, std::string_view attribute, std::size_t slot);

/// One of the argument's axes, counted from 0. They are axes of input `of`.
std::size_t normalize_axis(const OpContext& op, std::int64_t axis, std::size_t rank,
                           const Argument& source = {.attribute = "axis"}, std::size_t of = 0);
/// The same for an argument that is a single axis; nothing if it is not known.
std::optional<std::size_t> single_axis(const OpContext& op, const Argument& axis, std::size_t rank,
                                       std::size_t of = 0);
/// As a flag for each axis.
std::vector<bool> axis_flags(const OpContext& op, std::span<const std::int64_t> axes, std::size_t rank,
                             const Argument& source = {}, bool may_repeat = false);
/// The argument's values. Fails on a negative one.
Shape sizes_in(const OpContext& op, const Argument& sizes);

/// Fails unless the string attribute, if given, is one of these.
void require_one_of(const OpContext& op, std::string_view attribute,
                    std::initializer_list<std::string_view> choices);
/// The attribute, or 1. Fails unless it is positive.
std::int64_t positive_attribute(const OpContext& op, std::string_view name);

/// For messages: "input 1 (axes)".
std::string describe_input(const OpContext& op, std::size_t slot);

/// Each passes where the rank is unknown.
void require_rank(const OpContext& op, std::size_t slot, std::size_t rank);
void require_rank_at_least(const OpContext& op, std::size_t slot, std::size_t rank);
void require_rank_among(const OpContext& op, std::size_t slot, std::initializer_list<std::size_t> ranks);
inline bool has_rank(const OpContext& op, std::size_t slot, std::size_t rank) {
  return op.shape(slot) && op.shape(slot)->size() == rank;
}
/// The input's shape, or as many unknown sizes. Fails at another rank.
Dims dims_at_rank(const OpContext& op, std::size_t slot, std::size_t rank);
/// A tensor of one element, whatever its rank.
void require_single(const OpContext& op, std::size_t slot);

/// One axis of one input; a negative one counts from the end.
struct InputAxis {
  std::size_t slot;
  std::int64_t axis;
};

Blame blame(const OpContext& op, InputAxis at);
/// Of two sizes that must be equal, the one that says more.
Dim merge(const Dim& a, const Dim& b);
/// The size of two axes that must be equal. `what` names it: "channels".
Dim require_equal(const OpContext& op, InputAxis a, InputAxis b, std::string_view what);
void require_size(const OpContext& op, InputAxis at, const Dim& size, std::string_view what);

/// The shape of `count` inputs, from `first` on, that must all have one.
Shape require_same_shape(const OpContext& op, std::size_t first, std::size_t count);
/// That the input has this shape. `what` says why: "for these indices".
void require_shape(const OpContext& op, std::size_t slot, const Shape& shape, std::string_view what);
/// `size // divisor`, which must be exact. `size` is what becomes of that axis.
Dim divide_evenly(const OpContext& op, InputAxis at, const Dim& size, const Dim& divisor,
                  std::string_view what);

/// What is known of a shape that both describe.
Shape merge_shapes(Shape a, const Shape& b);
/// Nothing if either is unknown.
Shape join_shapes(Shape front, const Shape& back);
/// Without the first `count` axes; nothing if it has fewer.
Shape trailing_shape(const Shape& shape, std::size_t count);
inline Dim count_elements(const Shape& shape) { return shape ? product(*shape) : Dim(); }

/// Whether two sizes may be broadcast, as `OpContext::needs` says it.
[[nodiscard]] bool needs_broadcast(const OpContext& op, const Dim& a, const Dim& b,
                                   std::initializer_list<Blame> blames);
/// NumPy's broadcasting of these inputs.
Shape broadcast(const OpContext& op, std::span<const std::size_t> slots);
inline Shape broadcast(const OpContext& op, std::initializer_list<std::size_t> slots) {
  return broadcast(op, std::span(slots.begin(), slots.size()));
}
/// That the input can be broadcast to `target`, which is the shape of input `target_slot` if that is given.
void require_broadcast_to(const OpContext& op, std::size_t slot, const Dims& target,
                          std::optional<std::size_t> target_slot = std::nullopt);

/// The input's contents read as sizes: where they are unknown, as many unknown sizes as it has elements.
Shape shape_from_contents(const OpContext& op, std::size_t slot);

}  // namespace graphlens
