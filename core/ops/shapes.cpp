#include "core/ops/shapes.h"
#include "core/ops/contents.h"

#include <fmt/ranges.h>
#include <algorithm>
#include <utility>

namespace graphlens {
namespace {

std::string axis_range(std::size_t rank) {
  return rank == 0 ? "a scalar has no axes"
                   : fmt::format("at rank {} an axis lies in [-{}, {}]", rank, rank, rank - 1);
}

[[noreturn]] void fail_axes(const OpContext& op, const Argument& source, std::size_t of,
                            std::string_view problem) {
  if (source.slot)
    op.fail(Code::shape_mismatch, {source.blame(), Blame::shape(of)}, "is given axis {}", problem);
  Finding finding = op.attribute_finding(source.attribute, problem);
  finding.blames = {Blame::shape(of)};
  throw RuleFailure(std::move(finding));
}

}  // namespace

std::string describe_input(const OpContext& op, std::size_t slot) {
  const Port* port = port_at(op.schema().inputs, op.attributes(), slot, op.input_count()).port;
  return port != nullptr ? fmt::format("input {} ({})", slot, port->name) : fmt::format("input {}", slot);
}

Argument from_input(const OpContext& op, std::size_t slot) {
  return {.is_given = op.has_input(slot), .values = shape_from_contents(op, slot), .slot = slot};
}

Argument from_attribute(const OpContext& op, std::string_view name, std::optional<std::int64_t> fallback) {
  Argument argument{.attribute = name};
  if (const Attribute* found = op.attribute(name)) {
    argument.values.emplace(std::from_range, found->integers());
  } else if (fallback) {
    argument.values = Dims{*fallback};
  }
  argument.is_given = argument.values.has_value();
  return argument;
}

Argument from_either(const OpContext& op, std::string_view attribute, std::size_t slot) {
  return op.attribute(attribute) != nullptr ? from_attribute(op, attribute) : from_input(op, slot);
}

std::size_t normalize_axis(const OpContext& op, std::int64_t axis, std::size_t rank, const Argument& source,
                           std::size_t of) {
  const auto count = static_cast<std::int64_t>(rank);
  if (axis < -count || axis >= count)
    fail_axes(op, source, of, fmt::format("{} for {}, but {}", axis, op.show(of), axis_range(rank)));
  return static_cast<std::size_t>(axis < 0 ? axis + count : axis);
}

std::optional<std::size_t> single_axis(const OpContext& op, const Argument& axis, std::size_t rank,
                                       std::size_t of) {
  if (axis.slot) require_single(op, *axis.slot);
  if (!axis.single().is_number()) return std::nullopt;
  return normalize_axis(op, axis.single().number(), rank, axis, of);
}

std::vector<bool> axis_flags(const OpContext& op, std::span<const std::int64_t> axes, std::size_t rank,
                             const Argument& source, bool may_repeat) {
  std::vector<bool> flags(rank);
  for (const std::int64_t axis : axes) {
    const std::size_t position = normalize_axis(op, axis, rank, source);
    if (flags[position] && !may_repeat) fail_axes(op, source, 0, fmt::format("{} twice", position));
    flags[position] = true;
  }
  return flags;
}

Shape sizes_in(const OpContext& op, const Argument& sizes) {
  for (const Dim& size : sizes.values.value_or(Dims())) {
    if (op.needs({{at_most(0, size)}}, Cause::too_short, {{sizes.blame()}})) continue;
    op.fail(Code::invalid_shape, {sizes.blame()}, "is given {} as {}, but none may be negative",
            to_string(*sizes.values), sizes.slot ? describe_input(op, *sizes.slot) : sizes.attribute);
  }
  return sizes.values;
}

void require_one_of(const OpContext& op, std::string_view attribute,
                    std::initializer_list<std::string_view> choices) {
  const std::string_view value = op.string(attribute, *choices.begin());
  if (op.schema().is_open || std::ranges::contains(choices, value)) return;
  op.fail_attribute(attribute, "'{}', which is not one of {}", value, fmt::join(choices, ", "));
}

std::int64_t positive_attribute(const OpContext& op, std::string_view name) {
  const std::int64_t value = op.integer(name, 1);
  if (value < 1) op.fail_attribute(name, "{}, which is not positive", value);
  return value;
}

void require_rank_among(const OpContext& op, std::size_t slot, std::initializer_list<std::size_t> ranks) {
  const Shape& shape = op.shape(slot);
  if (!shape || std::ranges::contains(ranks, shape->size())) return;
  op.fail(Code::shape_mismatch, {Blame::shape(slot)}, "needs rank {} as {}, but is given {}",
          fmt::join(ranks, " or "), describe_input(op, slot), op.show(slot));
}

void require_rank(const OpContext& op, std::size_t slot, std::size_t rank) {
  require_rank_among(op, slot, {rank});
}

Dims dims_at_rank(const OpContext& op, std::size_t slot, std::size_t rank) {
  require_rank(op, slot, rank);
  return op.shape(slot).value_or(Dims(rank));
}

void require_rank_at_least(const OpContext& op, std::size_t slot, std::size_t rank) {
  const Shape& shape = op.shape(slot);
  if (!shape || shape->size() >= rank) return;
  op.fail(Code::shape_mismatch, {Blame::shape(slot)}, "needs rank {} or more as {}, but is given {}", rank,
          describe_input(op, slot), op.show(slot));
}

void require_single(const OpContext& op, std::size_t slot) {
  for (const Dim& dim : op.shape(slot).value_or(Dims())) {
    op.require({same_size(dim, 1)}, Cause::fixed_axis, {Blame::shape(slot)}, [&] {
      return fmt::format("needs a single value as {}, but is given {}", describe_input(op, slot),
                         op.show(slot));
    });
  }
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
  op.require({same_size(first, second)}, Cause::equal_sizes, {blame(op, b), blame(op, a)}, [&] {
    return fmt::format("needs its inputs to agree in {}, but {} has {} and {} has {}", what, op.show(a.slot),
                       first, op.show(b.slot), second);
  });
  return merge(first, second);
}

void require_size(const OpContext& op, InputAxis at, const Dim& size, std::string_view what) {
  op.require({same_size(op.dim(at.slot, at.axis), size)}, Cause::fixed_axis, {blame(op, at)}, [&] {
    return fmt::format("needs {} ({}) on axis {} of {}, but is given {}", size, what, blame(op, at).axis,
                       describe_input(op, at.slot), op.show(at.slot));
  });
}

Shape require_same_shape(const OpContext& op, std::size_t first, std::size_t count) {
  Shape common;
  std::size_t other = first;
  for (std::size_t slot = first; slot < first + count; ++slot) {
    const Shape& shape = op.shape(slot);
    if (!shape || shape == common) continue;
    const auto message = [&] {
      return fmt::format("needs inputs of one shape, but is given {} and {}", op.show(other), op.show(slot));
    };
    const std::initializer_list<Blame> blames{Blame::shape(slot), Blame::shape(other)};
    if (common)
      op.require({same_size(std::ssize(*common), std::ssize(*shape))}, Cause::equal_sizes, blames, message);
    for (std::size_t axis = 0; common && axis < shape->size(); ++axis)
      op.require({same_size((*common)[axis], (*shape)[axis])}, Cause::equal_sizes, blames, message);
    common = merge_shapes(std::move(common), shape);
    if (common == shape) other = slot;
  }
  return common;
}

void require_shape(const OpContext& op, std::size_t slot, const Shape& shape, std::string_view what) {
  if (!shape || !op.shape(slot)) return;
  const auto message = [&] {
    return fmt::format("needs the shape {} as {} {}, but is given {}", to_string(*shape),
                       describe_input(op, slot), what, op.show(slot));
  };
  op.require({same_size(std::ssize(*shape), std::ssize(*op.shape(slot)))}, Cause::equal_sizes,
             {Blame::shape(slot)}, message);
  for (std::size_t axis = 0; axis < shape->size(); ++axis)
    op.require({same_size((*op.shape(slot))[axis], (*shape)[axis])}, Cause::equal_sizes,
               {Blame::dim(slot, axis)}, message);
}

Dim divide_evenly(const OpContext& op, InputAxis at, const Dim& size, const Dim& divisor,
                  std::string_view what) {
  op.require({multiple_of(size, divisor)}, Cause::blocks, {blame(op, at)}, [&] {
    return fmt::format("cannot cut axis {} of {} into {}: {} is not a multiple of {}", blame(op, at).axis,
                       op.show(at.slot), what, size, divisor);
  });
  return floor_div(size, divisor);
}

Shape merge_shapes(Shape a, const Shape& b) {
  if (!a) return b;
  if (b && b->size() == a->size())
    std::ranges::transform(*a, *b, a->begin(), [](const Dim& x, const Dim& y) { return merge(x, y); });
  return a;
}

Shape join_shapes(Shape front, const Shape& back) {
  if (!front || !back) return std::nullopt;
  front->append_range(*back);
  return front;
}

Shape trailing_shape(const Shape& shape, std::size_t count) {
  if (!shape || shape->size() < count) return std::nullopt;
  return Dims(std::from_range, std::span(*shape).subspan(count));
}

bool needs_broadcast(const OpContext& op, const Dim& a, const Dim& b, std::initializer_list<Blame> blames) {
  return a.is(1) || b.is(1) || a == b ||
         op.needs({{same_size(a, b), same_size(a, 1), same_size(b, 1)}}, Cause::broadcast, blames);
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
      const auto axis = -1 - static_cast<std::int64_t>(back);
      const Blame here = blame(op, {slot, axis});
      const Blame there = blame(op, {setters[back], axis});
      if (!needs_broadcast(op, result[back], dim, {here, there})) {
        op.fail(Code::shape_mismatch, {here, there},
                "cannot broadcast {} with {}: axis {} of the first is {}, and axis {} of the second is {}",
                op.show(setters[back]), op.show(slot), there.axis, result[back], here.axis, dim);
      }
      Dim joined = broadcast(result[back], dim);
      if (joined != result[back]) setters[back] = slot;
      result[back] = std::move(joined);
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
    std::vector<Blame> blames{blame(op, {slot, axis})};
    if (target_slot) blames.push_back(blame(op, {*target_slot, axis}));
    if (op.needs({{same_size(dim, wanted), same_size(dim, 1)}}, Cause::broadcast, blames)) continue;
    op.fail(Code::shape_mismatch, blames, "cannot broadcast {} to {}: its axis {} is {}, not {} or 1",
            op.show(slot), to_string(target), blames.front().axis, dim, wanted);
  }
}

Shape shape_from_contents(const OpContext& op, std::size_t slot) {
  if (op.input(slot).elements && !is_float(op.dtype(slot))) return op.input(slot).elements;
  return elements_of(op.input(slot));
}

}  // namespace graphlens
