#include <algorithm>
#include <numeric>
#include <ranges>

#include "frontends/onnx/passes/list.h"
#include "frontends/onnx/passes/support/op_kinds.h"
#include "frontends/onnx/passes/support/reshape_target.h"

namespace graphlens::onnx::passes {
namespace {

/// The axes of `longer` without which it is `shorter`, if they all have size 1.
std::optional<Integers> extra_unit_axes(const Shape& shorter, const Shape& longer) {
  if (!shorter || !longer || shorter->size() >= longer->size()) return std::nullopt;
  Integers axes;
  std::size_t matched = 0;
  for (std::size_t axis = 0; axis < longer->size(); ++axis) {
    if (matched < shorter->size() && provably_equal((*shorter)[matched], (*longer)[axis])) {
      ++matched;
    } else if ((*longer)[axis].is(1)) {
      axes.push_back(static_cast<std::int64_t>(axis));
    } else {
      return std::nullopt;
    }
  }
  return matched == shorter->size() ? std::optional(axes) : std::nullopt;
}

NodeDraft& replace_with_axes(const Op& op, std::string_view new_op, Name source, const Integers& axes) {
  if (op.opset() < 13) return op.rewriter().replace(op.id(), new_op, {source}).set_integers("axes", axes);
  return op.rewriter().replace(op.id(), new_op, {source, op.add_constant("axes", Array::of(axes))});
}

/// Whether it is a Reshape whose target means the same whatever the shape of its input.
bool has_absolute_target(const Op& op) {
  if (!op.is("Reshape")) return false;
  const auto target = op.list("shape", 1);
  return op.integer("allowzero", 0) != 0 || (target && !std::ranges::contains(*target, 0));
}

bool undoes(const Op& second, const Op& first) {
  if (!(first.is("Squeeze") && second.is("Unsqueeze")) && !(first.is("Unsqueeze") && second.is("Squeeze")))
    return false;
  const auto axes = first.list("axes", 1);
  return axes && !axes->empty() && axes == second.list("axes", 1);
}

/// Makes the op's result in one step from the input of `first`, which has the same elements in the same
/// order.
bool merge(const Op& op, const Op& first) {
  Rewriter& rewriter = op.rewriter();
  const Shape& from = first.input_type(0).shape;
  const Shape& to = op.output_type().shape;
  const Name source = first.input_name(0);
  if (provably_same(from, to) || (op.input(0) == first.output() && undoes(op, first))) {
    rewriter.bypass(op.id(), first.input(0));
  } else if (has_absolute_target(op)) {
    rewriter.edit(op.id()).from(first.node()).inputs[0] = source;
  } else if (const auto added = extra_unit_axes(from, to)) {
    replace_with_axes(op, "Unsqueeze", source, *added).from(first.node());
  } else if (const auto removed = extra_unit_axes(to, from)) {
    replace_with_axes(op, "Squeeze", source, *removed).from(first.node());
  } else if (const auto target = constant_target(op, from)) {
    rewriter.replace(op.id(), "Reshape", {source, op.add_constant("shape", Array::of(*target))})
        .from(first.node());
  } else {
    return false;
  }
  return true;
}

/// Whether `last` gives `expected` whenever it runs, though inference cannot tell what a 0 in its target
/// would copy. Its input has that rank, and its first axis holds all but the sizes that were transposed.
bool ends_in_shape(const Op& last, const Dims& expected, std::size_t rank) {
  if (!last.is("Reshape") || !provably_same(last.rewriter().fact(last.input(1)).elements, Shape(expected)))
    return false;
  // A 0 past the input's rank is an error. Without one, a 0 on the first axis copies a 0.
  return std::ranges::all_of(expected | std::views::take(rank) | std::views::drop(1),
                             [](const Dim& size) { return provably_less(0, size); });
}

/// Leading axes that are joined for a Transpose of the others, and then parted again, need not be.
void merge_around_transpose(const Op& last) {
  const Op transpose = last.producer(0);
  const Op first = transpose.producer(0);
  if (!transpose.is("Transpose") || !first.is("Reshape") || !transpose.is_read_once()) return;
  const Shape& outer = first.input_type(0).shape;
  const Shape& result = last.output_type().shape;
  const Integers perm = perm_of(transpose);
  Shape inner = first.output_type().shape;
  if (!outer || !inner || !result || perm.size() != inner->size()) return;
  // The order of elements matters only if there are some, and then no size in the target is 0.
  if (const Shape& target = last.rewriter().fact(first.input(1)).elements;
      target && target->size() == inner->size()) {
    std::ranges::transform(*inner, *target, inner->begin(),
                           [](const Dim& size, const Dim& asked) { return size.is_known() ? size : asked; });
  }

  std::size_t fixed = 0;
  while (fixed < perm.size() && perm[fixed] == static_cast<std::int64_t>(fixed)) ++fixed;
  const std::size_t moved = perm.size() - fixed;
  if (moved > outer->size() || !provably_same(std::span(*outer).last(moved), std::span(*inner).last(moved)))
    return;
  Integers whole(outer->size() - moved);
  std::ranges::iota(whole, 0);
  for (const std::int64_t axis : std::span(perm).last(moved))
    whole.push_back(axis + std::ssize(*outer) - std::ssize(perm));
  Dims expected;
  for (const std::int64_t axis : whole) expected.push_back((*outer)[static_cast<std::size_t>(axis)]);
  if (!provably_same(Shape(expected), result) && (fixed != 1 || !ends_in_shape(last, expected, perm.size())))
    return;

  last.rewriter()
      .replace(last.id(), "Transpose", {first.input_name(0)})
      .set_integers("perm", whole)
      .from(first.node())
      .from(transpose.node());
}

void merge_reshapes(Rewriter& rewriter, const PassOptions& /*options*/) {
  /// The ops that a value has come through, with only its shape changed.
  struct Chain {
    NodeId first;
    NodeId last;
  };
  IdVector<ValueId, Chain> chains(rewriter.index().values().size());
  for_each_op(rewriter, {"Reshape", "Flatten", "Squeeze", "Unsqueeze"}, [&](const Op& op) {
    const bool is_local = rewriter.index()[op.input(0)].graph == op.graph();
    const Chain before = is_local ? chains[op.input(0)] : Chain();
    if (before.first) {
      chains[op.output()] = {before.first, op.id()};
      if (merge(op, Op(rewriter, before.first)) || merge(op, Op(rewriter, before.last))) return;
      op.skip(fmt::format("no one op turns {} into {} at every size", Op(rewriter, before.last).input_type(0),
                          op.output_type()));
    } else {
      chains[op.output()] = {op.id(), op.id()};
      merge_around_transpose(op);
    }
  });
}

}  // namespace

Pass merge_reshapes_pass() {
  return {.name = "merge-reshapes",
          .summary = "Make one op, or none, of a chain of Reshape, Flatten, Squeeze and Unsqueeze",
          .run = merge_reshapes};
}

}  // namespace graphlens::onnx::passes
