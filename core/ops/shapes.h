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

/// What shape rules share. Each function ends the rule with a located fault where the inputs cannot fit.
namespace graphlens {

/// The axis counted from 0. `attribute` names where it came from; if the node has no such attribute and
/// `slot` is given, that input's contents are blamed.
std::size_t normalize_axis(const OpContext& op, std::int64_t axis, std::size_t rank,
                           std::string_view attribute = "axis",
                           std::optional<std::size_t> slot = std::nullopt);
/// As a flag for each axis.
std::vector<bool> axis_flags(const OpContext& op, std::span<const std::int64_t> axes, std::size_t rank,
                             std::optional<std::size_t> slot, bool may_repeat = false);

/// For messages: "input 1 (axes)".
std::string describe_input(const OpContext& op, std::size_t slot);

/// Each passes where the rank is unknown.
void require_rank(const OpContext& op, std::size_t slot, std::size_t rank);
void require_rank_at_least(const OpContext& op, std::size_t slot, std::size_t rank);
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

/// Nothing if they cannot be broadcast.
std::optional<Dim> broadcast(const Dim& a, const Dim& b);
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
