#include "frontends/tensorflow/ops/rules.h"

#include <algorithm>
#include <ranges>
#include <utility>

namespace graphlens::tensorflow {

bool is_among(std::string_view name, std::string_view names) {
  return std::ranges::any_of(std::views::split(names, ' '),
                             [&](const auto& word) { return std::string_view(word) == name; });
}

ShapeRule find_rule(std::string_view op) {
  for (const auto rules :
       {control_flow_rules(), elementwise_rules(), gathering_rules(), generator_rules(), layer_rules(),
        linear_algebra_rules(), media_rules(), record_rules(), reduction_rules(), reshaping_rules(),
        slicing_rules(), state_rules(), window_rules()}) {
    for (const Rule& rule : rules) {
      if (is_among(op, rule.ops)) return rule.infer;
    }
  }
  return nullptr;
}

void infer_like_first(OpContext& op) { op.set_shape(0, op.shape(0)); }

void infer_scalars(OpContext& op) {
  for (std::size_t slot = 0; slot < op.output_count(); ++slot) op.set_shape(slot, Dims());
}

void infer_from_old_shape_attribute(OpContext& op) {
  if (Shape shape = shape_attribute(op, "shape"); shape && !shape->empty()) op.set_shape(0, std::move(shape));
}

void pass_through(OpContext& op, std::size_t input, std::size_t output) {
  Fact& fact = op.output(output);
  const DType dtype = fact.type.dtype;
  fact = op.input(input);
  fact.type.kind = TypeKind::tensor;
  fact.type.dtype = dtype;
}

Shape shape_attribute(const OpContext& op, std::string_view name, std::size_t position) {
  const Attribute* found = op.attribute(name);
  return found != nullptr && position < found->types().size() ? type_of(found->types()[position]).shape
                                                              : Shape();
}

Dims dims_at_rank(const OpContext& op, std::size_t slot, std::size_t rank) {
  require_rank(op, slot, rank);
  return op.shape(slot).value_or(Dims(rank));
}

Shape sizes_in(const OpContext& op, std::size_t slot) {
  if (op.shape(slot) && op.shape(slot)->size() > 1) require_rank(op, slot, 1);
  Shape sizes = shape_from_contents(op, slot);
  if (sizes && std::ranges::any_of(*sizes, [](const Dim& size) { return provably_less(size, 0); })) {
    op.fail(Code::invalid_shape, {Blame::contents(slot)}, "is given {} as {}, but no size is negative",
            to_string(*sizes), describe_input(op, slot));
  }
  return sizes;
}

Dim size_in(const OpContext& op, std::size_t slot) {
  require_single(op, slot);
  const Shape sizes = op.input(slot).elements ? sizes_in(op, slot) : Shape();
  return sizes ? sizes->front() : Dim();
}

std::optional<std::size_t> axis_in(const OpContext& op, std::size_t slot, std::size_t rank, std::size_t of) {
  require_single(op, slot);
  const Dim axis = op.scalar(slot);
  if (!axis.is_number()) return std::nullopt;
  const auto count = static_cast<std::int64_t>(rank);
  if (axis.number() < -count || axis.number() >= count) {
    op.fail(
        Code::shape_mismatch, {Blame::contents(slot), Blame::shape(of)}, "is given axis {} for {}, but {}",
        axis, op.show(of),
        rank == 0 ? "a scalar has no axes" : fmt::format("an axis must lie in [-{}, {}]", count, count - 1));
  }
  return static_cast<std::size_t>(axis.number() < 0 ? axis.number() + count : axis.number());
}

Shape merge_shapes(Shape a, const Shape& b) {
  if (!a) return b;
  if (b && b->size() == a->size())
    std::ranges::transform(*a, *b, a->begin(), [](const Dim& x, const Dim& y) { return merge(x, y); });
  return a;
}

Shape require_same_shape(const OpContext& op, std::size_t first, std::size_t count) {
  Type common;
  for (std::size_t slot = first; slot < first + count; ++slot) {
    const auto differs = [&](const Shape& other) {
      return shapes_conflict({.shape = other}, {.shape = op.shape(slot)});
    };
    if (op.shape(slot) == common.shape) continue;
    if (differs(common.shape)) {
      std::size_t other = first;
      while (!differs(op.shape(other))) ++other;
      op.fail(Code::shape_mismatch, {Blame::shape(slot), Blame::shape(other)},
              "needs inputs of one shape, but is given {} and {}", op.show(other), op.show(slot));
    }
    common.shape = merge_shapes(std::move(common.shape), op.shape(slot));
  }
  return common.shape;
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

}  // namespace graphlens::tensorflow
