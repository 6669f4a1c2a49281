#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "frontends/onnx/ops/contents.h"
#include "frontends/onnx/ops/rules.h"
#include "frontends/onnx/ops/shapes.h"

namespace graphlens::onnx {
namespace {

Fact fact_of(const Attribute& value) {
  if (!value.tensors().empty()) return graphlens::fact_of(*value.tensors().front());
  const std::size_t count = value.integers().size() + value.reals().size() + value.strings().size();
  Fact fact{
      Type::tensor(DType::string, value.type.is_list ? Dims{static_cast<std::int64_t>(count)} : Dims())};
  if (value.type.kind == AttributeKind::integer) {
    fact.type.dtype = DType::int64;
    if (count <= max_carried_elements)
      fact.elements.emplace(value.integers().begin(), value.integers().end());
  } else if (value.type.kind == AttributeKind::real) {
    fact.type.dtype = DType::float32;
    if (count <= max_carried_reals) fact.reals.emplace(value.reals().begin(), value.reals().end());
  }
  return fact;
}

void constant(OpContext& op) {
  const Attribute* value = nullptr;
  for (const Attribute& attribute : op.attributes()) {
    if (op.schema().attribute(attribute.name.text()) == nullptr) continue;
    if (value != nullptr)
      op.fail_attribute(attribute.name.text(), "beside {}, but a Constant has one value", value->name);
    value = &attribute;
  }
  if (value == nullptr && op.schema().is_open) return;
  if (value == nullptr) op.fail(Code::missing_attribute, {}, "has no value");
  op.output() = fact_of(*value);
}

void constant_of_shape(OpContext& op) {
  require_rank_at_least(op, 0, 1);
  expect_vector(op, 0);
  Fact fill{Type::tensor(DType::float32, Dims{1}), std::nullopt, std::vector{0.0}};
  if (const Attribute* value = op.attribute("value")) {
    if (element_count(value->tensors().front()->dims) != 1)
      op.fail_attribute("value", "with other than one element");
    fill = fact_of(*value);
  }
  const Shape shape = shape_from_contents(op, 0);
  if (shape && std::ranges::any_of(*shape, [](const Dim& dim) { return provably_less(dim, 0); })) {
    op.fail(Code::invalid_shape, {Blame::contents(0)}, "is asked for the shape {}, which has a negative size",
            to_string(*shape));
  }
  op.output().type = Type::tensor(fill.type.dtype, shape);
  const std::size_t rank = fill.type.shape.value_or(Dims()).size();
  move_contents(fill, op.output(), [&](const Numbers& /*index*/) { return Numbers(rank); });
}

void shape(OpContext& op) {
  const Shape& dims = op.shape(0);
  op.set_shape(0, Dims(1));
  if (!dims) return;
  const auto rank = std::ssize(*dims);
  const auto clamped = [&](std::int64_t axis) {
    return std::clamp<std::int64_t>(axis < 0 ? axis + rank : axis, 0, rank);
  };
  const std::int64_t start = clamped(op.integer("start", 0));
  const std::int64_t end = std::max(start, clamped(op.integer("end", rank)));
  op.set_shape(0, Dims{end - start});
  op.output().elements.emplace(dims->begin() + start, dims->begin() + end);
}

void size(OpContext& op) {
  op.set_shape(0, Dims());
  if (const Shape& dims = op.shape(0)) op.output().elements = Dims{product(*dims)};
}

Dim fractional_range_length(const OpContext& op) {
  const auto start = reals_of(op.input(0));
  const auto limit = reals_of(op.input(1));
  const auto delta = reals_of(op.input(2));
  if (!start || !limit || !delta) return {};
  const double steps = (limit->front() - start->front()) / delta->front();
  // So near a whole number, the length depends on the precision that a runtime computes in.
  const bool is_close_call = steps != std::round(steps) && std::abs(steps - std::round(steps)) < 1e-4;
  if (!std::isfinite(steps) || std::abs(steps) > 0x1p53 || is_close_call) return {};
  return std::max<std::int64_t>(0, static_cast<std::int64_t>(std::ceil(steps)));
}

void range(OpContext& op) {
  std::array<Dim, 3> bounds;
  for (std::size_t slot = 0; slot < bounds.size(); ++slot) {
    require_single(op, slot);
    if (const auto elements = elements_of(op.input(slot))) bounds[slot] = elements->front();
  }
  const auto& [start, limit, delta] = bounds;
  if (delta.is(0)) op.fail(Code::invalid_shape, {Blame::contents(2)}, "has a step of 0");
  Dim length = max(ceil_div(limit - start, delta), 0);
  if (!length.is_known()) length = fractional_range_length(op);
  op.set_shape(0, Dims{length});
  if (!length.is_number() || std::cmp_greater(length.number(), max_carried_elements) ||
      !is_integer(op.dtype(0)))
    return;
  Dims& elements = op.output().elements.emplace();
  for (std::int64_t i = 0; i < length.number(); ++i) elements.push_back(start + (delta * i));
}

void one_hot(OpContext& op) {
  require_single(op, 1);
  require_rank(op, 2, 1);
  require_size(op, {2, 0}, 2, "off and on");
  Shape dims = op.shape(0);
  if (!dims) return;
  const std::size_t axis = normalize_axis(op, op.integer("axis", -1), dims->size() + 1);
  const auto depth = elements_of(op.input(1));
  if (depth && provably_less(depth->front(), 0))
    op.fail(Code::invalid_shape, {Blame::contents(1)}, "has a depth of {}", depth->front());
  dims->insert(dims->begin() + static_cast<std::ptrdiff_t>(axis), depth ? depth->front() : Dim());
  op.set_shape(0, std::move(dims));
}

void non_zero(OpContext& op) {
  const Shape& dims = op.shape(0);
  // Runtimes disagree on a scalar.
  op.set_shape(0, Dims{dims && !dims->empty() ? Dim(std::ssize(*dims)) : Dim(), Dim()});
}

constexpr auto generator_table = std::to_array<Rule>({
    {"Constant", constant},
    {"ConstantOfShape", constant_of_shape},
    {"NonZero", non_zero},
    {"OneHot", one_hot},
    {"Range", range},
    {"Shape", shape},
    {"Size", size},
});

}  // namespace

std::span<const Rule> generator_rules() { return generator_table; }

}  // namespace graphlens::onnx
