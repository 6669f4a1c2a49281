#include "core/ops/shapes.h"

#include <algorithm>
#include <utility>

namespace graphlens {
namespace {

std::string axis_range(std::size_t rank) {
  return rank == 0 ? "a scalar has no axes"
                   : fmt::format("at rank {} an axis lies in [-{}, {}]", rank, rank, rank - 1);
}

[[noreturn]] void fail_axes(const OpContext& op, std::string_view attribute, std::optional<std::size_t> slot,
                            std::string_view problem) {
  if (slot && op.attribute(attribute) == nullptr) {
    op.fail(Code::shape_mismatch, {Blame::contents(*slot), Blame::shape(0)}, "is given axis {}", problem);
  }
  Finding finding = op.attribute_finding(attribute, problem);
  finding.blames = {Blame::shape(0)};
  throw RuleFailure(std::move(finding));
}

}  // namespace

std::string describe_input(const OpContext& op, std::size_t slot) {
  const Port* port = port_at(op.schema().inputs, op.attributes(), slot, op.input_count()).port;
  return port != nullptr ? fmt::format("input {} ({})", slot, port->name) : fmt::format("input {}", slot);
}

std::size_t normalize_axis(const OpContext& op, std::int64_t axis, std::size_t rank,
                           std::string_view attribute, std::optional<std::size_t> slot) {
  const auto count = static_cast<std::int64_t>(rank);
  if (axis < -count || axis >= count)
    fail_axes(op, attribute, slot, fmt::format("{} for {}, but {}", axis, op.show(0), axis_range(rank)));
  return static_cast<std::size_t>(axis < 0 ? axis + count : axis);
}

std::vector<bool> axis_flags(const OpContext& op, std::span<const std::int64_t> axes, std::size_t rank,
                             std::optional<std::size_t> slot, bool may_repeat) {
  std::vector<bool> flags(rank);
  for (const std::int64_t axis : axes) {
    const std::size_t position = normalize_axis(op, axis, rank, "axes", slot);
    if (flags[position] && !may_repeat) fail_axes(op, "axes", slot, fmt::format("{} twice", position));
    flags[position] = true;
  }
  return flags;
}

void require_rank(const OpContext& op, std::size_t slot, std::size_t rank) {
  const Shape& shape = op.shape(slot);
  if (!shape || shape->size() == rank) return;
  op.fail(Code::shape_mismatch, {Blame::shape(slot)}, "needs rank {} as {}, but is given {}", rank,
          describe_input(op, slot), op.show(slot));
}

void require_rank_at_least(const OpContext& op, std::size_t slot, std::size_t rank) {
  const Shape& shape = op.shape(slot);
  if (!shape || shape->size() >= rank) return;
  op.fail(Code::shape_mismatch, {Blame::shape(slot)}, "needs rank {} or more as {}, but is given {}", rank,
          describe_input(op, slot), op.show(slot));
}

void require_single(const OpContext& op, std::size_t slot) {
  const Shape& shape = op.shape(slot);
  if (!shape || std::ranges::none_of(*shape, [](const Dim& dim) { return conflict(dim, 1); })) return;
  op.fail(Code::shape_mismatch, {Blame::shape(slot)}, "needs a single value as {}, but is given {}",
          describe_input(op, slot), op.show(slot));
}

Blame blame(const OpContext& op, InputAxis at) {
  const Shape& shape = op.shape(at.slot);
  return Blame::dim(at.slot,
                    static_cast<std::size_t>(at.axis < 0 && shape ? at.axis + std::ssize(*shape) : at.axis));
}

Dim merge(const Dim& a, const Dim& b) { return !a.is_known() || (b.is_number() && !a.is_number()) ? b : a; }

Dim require_equal(const OpContext& op, InputAxis a, InputAxis b, std::string_view what) {
  const Dim first = op.dim(a.slot, a.axis);
  const Dim second = op.dim(b.slot, b.axis);
  if (conflict(first, second)) {
    op.fail(Code::shape_mismatch, {blame(op, b), blame(op, a)},
            "needs its inputs to agree in {}, but {} has {} and {} has {}", what, op.show(a.slot), first,
            op.show(b.slot), second);
  }
  return merge(first, second);
}

void require_size(const OpContext& op, InputAxis at, const Dim& size, std::string_view what) {
  if (!conflict(op.dim(at.slot, at.axis), size)) return;
  const Blame blamed = blame(op, at);
  op.fail(Code::shape_mismatch, {blamed}, "needs {} ({}) on axis {} of {}, but is given {}", size, what,
          blamed.axis, describe_input(op, at.slot), op.show(at.slot));
}

std::optional<Dim> broadcast(const Dim& a, const Dim& b) {
  if (a.is(1) || a == b) return b;
  if (b.is(1)) return a;
  if (a.is_number() && b.is_number()) return std::nullopt;
  if (a.is_number() || b.is_number()) return a.is_number() ? a : b;
  // Either they are equal or one is 1, so the result is the larger; only 0 against 1 gives the smaller.
  return max(a, b);
}

Shape broadcast(const OpContext& op, std::span<const std::size_t> slots) {
  Dims result;
  // For each axis of the result, from the end: the input that set it.
  std::vector<std::size_t> setters;
  bool has_all_ranks = true;
  for (const std::size_t slot : slots) {
    const Shape& shape = op.shape(slot);
    has_all_ranks &= shape.has_value();
    if (!shape) continue;
    for (std::size_t back = 0; back < shape->size(); ++back) {
      const Dim& dim = (*shape)[shape->size() - 1 - back];
      if (back == result.size()) {
        result.push_back(dim);
        setters.push_back(slot);
        continue;
      }
      std::optional<Dim> joined = broadcast(result[back], dim);
      if (!joined) {
        const auto axis = -1 - static_cast<std::int64_t>(back);
        op.fail(Code::shape_mismatch, {blame(op, {slot, axis}), blame(op, {setters[back], axis})},
                "cannot broadcast {} with {}: shapes line up from the right, and {} meets {}",
                op.show(setters[back]), op.show(slot), result[back], dim);
      }
      if (*joined != result[back]) setters[back] = slot;
      result[back] = *std::move(joined);
    }
  }
  std::ranges::reverse(result);
  return has_all_ranks ? Shape(std::move(result)) : std::nullopt;
}

void require_broadcast_to(const OpContext& op, std::size_t slot, const Dims& target,
                          std::optional<std::size_t> target_slot) {
  const Shape& shape = op.shape(slot);
  if (!shape) return;
  if (shape->size() > target.size()) {
    op.fail(Code::shape_mismatch, {Blame::shape(slot)}, "cannot broadcast {} to {}, which has fewer axes",
            op.show(slot), to_string(target));
  }
  for (std::int64_t axis = -1; axis >= -std::ssize(*shape); --axis) {
    const Dim dim = op.dim(slot, axis);
    const Dim& wanted = target[static_cast<std::size_t>(std::ssize(target) + axis)];
    if (dim.is(1) || !conflict(dim, wanted)) continue;
    std::vector<Blame> blames{blame(op, {slot, axis})};
    if (target_slot) blames.push_back(blame(op, {*target_slot, axis}));
    op.fail(Code::shape_mismatch, std::move(blames), "cannot broadcast {} to {}: {} meets {}", op.show(slot),
            to_string(target), dim, wanted);
  }
}

Shape shape_from_contents(const OpContext& op, std::size_t slot) {
  if (op.input(slot).elements) return op.input(slot).elements;
  const Shape& shape = op.shape(slot);
  const Dim count = shape ? product(*shape) : Dim();
  if (!count.is_number() || std::cmp_greater(count.number(), max_carried_elements)) return std::nullopt;
  return Dims(static_cast<std::size_t>(count.number()));
}

}  // namespace graphlens
