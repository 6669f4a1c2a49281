// Ops that make tensors, or move their elements.
#include <algorithm>
#include <array>
#include <numeric>
#include <utility>

#include "frontends/onnx/ops/rules.h"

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
      op.fail_attribute(attribute.name.text(), "as well as {}, but a Constant takes only one of them",
                        value->name);
    value = &attribute;
  }
  if (value == nullptr && op.schema().is_open) return;
  if (value == nullptr) op.fail(Code::missing_attribute, {}, "has no value");
  op.output() = fact_of(*value);
}

void constant_of_shape(OpContext& op) {
  require_rank_at_least(op, 0, 1);
  expect_vector(op, 0);
  Fact value{Type::tensor(DType::float32, Dims{1}), std::nullopt, std::vector{0.0}};
  if (const Attribute* written = op.attribute("value")) {
    if (element_count(written->tensors().front()->dims) != 1)
      op.fail_attribute("value", "that does not hold exactly one element");
    value = fact_of(*written);
  }
  op.output().type.dtype = value.type.dtype;
  ops::fill(op, sizes_in(op, from_input(op, 0)), value);
}

void shape(OpContext& op) {
  Shape dims = op.shape(0);
  if (dims) {
    const auto rank = std::ssize(*dims);
    const auto clamped = [&](std::int64_t axis) {
      return std::clamp<std::int64_t>(axis < 0 ? axis + rank : axis, 0, rank);
    };
    const std::int64_t start = clamped(op.integer("start", 0));
    dims = Dims(dims->begin() + start, dims->begin() + std::max(start, clamped(op.integer("end", rank))));
  }
  ops::set_sizes(op, 0, dims);
}

void one_hot(OpContext& op) {
  require_rank(op, 2, 1);
  require_size(op, {2, 0}, 2, "off and on");
  ops::one_hot(op, from_attribute(op, "axis", -1));
  if (at_least_unless_empty(op.scalar(1), 1)) return;
  op.require({at_most(1, op.scalar(1))}, Cause::too_short, {Blame::contents(1)},
             [&] { return fmt::format("has a depth of {}, which is not positive", op.scalar(1)); });
}

void non_zero(OpContext& op) {
  const Shape& dims = op.shape(0);
  // Runtimes disagree on a scalar.
  op.set_shape(0, Dims{dims && !dims->empty() ? Dim(std::ssize(*dims)) : Dim(), Dim()});
  // TorchScript writes `arange(n)` in old opsets as the places of n ones.
  const auto range = range_of(op.input(0));
  if (!has_rank(op, 0, 1) || !range || !provably_less(0, range->lowest)) return;
  op.set_shape(0, Dims{1, dims->front()});
  set_range(op.output(), ValueRange{0, dims->front() - 1, true, 1});
}

void reshape(OpContext& op) {
  require_rank(op, 1, 1);
  const Argument target = from_input(op, 1);
  if (op.flag("allowzero") && target.values && std::ranges::contains(*target.values, Dim(0)) &&
      std::ranges::contains(*target.values, Dim(-1))) {
    op.fail(Code::invalid_shape, {target.blame()},
            "has the target shape {}, but with allowzero a 0 leaves the -1 undetermined",
            to_string(*target.values));
  }
  ops::reshape(op, target, !op.flag("allowzero"));
}

void squeeze(OpContext& op) {
  require_rank(op, 1, 1);
  const Argument axes = from_either(op, "axes", 1);
  // On an empty list, runtimes squeeze every axis and the specification none.
  const auto may_be_one = [](const Dim& dim) { return !conflict(dim, 1); };
  if (axes.values != Dims() || std::ranges::none_of(op.shape(0).value_or(Dims()), may_be_one))
    ops::squeeze(op, axes);
}

void expand(OpContext& op) {
  expect_vector(op, 1);
  ops::expand(op, from_input(op, 1), false);
}

void tile(OpContext& op) {
  require_rank(op, 1, 1);
  ops::tile(op, from_input(op, 1));
}

void depth_and_space(OpContext& op) {
  require_one_of(op, "mode", {"DCR", "CRD"});
  ops::space_to_depth(op, positive_attribute(op, "blocksize"), 1, op.schema().name == "DepthToSpace");
}

void split(OpContext& op) {
  const Argument sizes = from_either(op, "split", 1);
  const auto count = op.integer("num_outputs");
  if (count && sizes.is_given)
    op.fail_attribute("num_outputs", "as well as the input 'split'; only one may be given");
  if (count && std::cmp_not_equal(*count, op.output_count()))
    op.fail_attribute("num_outputs", "{}, but {} outputs", *count, op.output_count());
  if (!count && !sizes.is_given && op.version() >= 18)
    op.fail(Code::missing_attribute, {}, "has neither the input 'split' nor the attribute 'num_outputs'");
  ops::split(op, {.axis = from_attribute(op, "axis", 0), .sizes = sizes, .is_uneven = count.has_value()});
}

Argument slice_list(const OpContext& op, std::string_view attribute, std::size_t slot) {
  require_rank(op, slot, 1);
  if (slot > 1) require_equal(op, {1, 0}, {slot, 0}, "the number of sliced axes");
  return from_either(op, attribute, slot);
}

void slice(OpContext& op) {
  const Shape starts = slice_list(op, "starts", 1).values;
  const Shape ends = slice_list(op, "ends", 2).values;
  const Argument listed = slice_list(op, "axes", 3);
  const Argument steps = slice_list(op, "steps", 4);
  if (steps.values && std::ranges::contains(*steps.values, Dim(0)))
    op.fail(Code::invalid_shape, {steps.blame()}, "has a step of 0");
  if (!op.shape(0)) return;
  const std::size_t rank = op.shape(0)->size();
  op.set_shape(0, Dims(rank));
  auto axes = listed.numbers();
  if (!listed.is_given && starts) std::ranges::iota(axes.emplace(starts->size()), 0);
  if (!axes) return;
  if ((starts && starts->size() != axes->size()) || (ends && ends->size() != axes->size()))
    op.fail(Code::invalid_attribute, {}, "has starts, ends and axes of different lengths");
  axis_flags(op, *axes, rank, listed.is_given ? listed : from_either(op, "starts", 1));

  std::vector<ops::Subscript> subscripts(rank);
  for (std::size_t i = 0; i < axes->size(); ++i) {
    const auto entry = [&](const Shape& list) { return list && i < list->size() ? (*list)[i] : Dim(); };
    subscripts[normalize_axis(op, (*axes)[i], rank)] = {
        .start = entry(starts), .end = entry(ends), .step = steps.is_given ? entry(steps.values) : Dim(1)};
  }
  ops::slice(op, subscripts, /*clamps_start=*/true);
}

void pad(OpContext& op) {
  require_one_of(op, "mode", {"constant", "reflect", "edge", "wrap"});
  require_single(op, 2);
  if (!op.shape(0)) return;
  const std::size_t rank = op.shape(0)->size();
  op.set_shape(0, Dims(rank));
  auto axes = op.numbers(3);
  if (!op.has_input(3)) std::ranges::iota(axes.emplace(rank), 0);
  if (!axes) return;
  axis_flags(op, *axes, rank, from_input(op, 3));
  const Argument given = from_either(op, "pads", 1);
  const Dims pads = given.values.value_or(Dims(2 * axes->size()));
  if (pads.size() != 2 * axes->size()) {
    if (!given.slot)
      op.fail_attribute("pads", "with {} values, but {} needs {}", pads.size(), op.show(0), 2 * axes->size());
    op.fail(Code::shape_mismatch, {Blame::shape(1), Blame::shape(0)},
            "has {} pads, but needs {}: two for each padded axis of {}", pads.size(), 2 * axes->size(),
            op.show(0));
  }
  Dims before(rank, 0);
  Dims after(rank, 0);
  for (std::size_t i = 0; i < axes->size(); ++i) {
    before[normalize_axis(op, (*axes)[i], rank)] = pads[i];
    after[normalize_axis(op, (*axes)[i], rank)] = pads[i + axes->size()];
  }
  using enum ops::PadMode;
  const std::string_view mode = op.string("mode", "constant");
  ops::pad(op, before, after, mode == "constant" ? constant : mode == "reflect" ? reflect : repeat);
  // The value is then an attribute.
  if (!given.slot) op.output() = {op.output().type};
}

void require_scatter_reduction(const OpContext& op) {
  if (op.version() >= 29 && op.string("reduction", "") == "mean") return;
  require_one_of(op, "reduction", {"none", "add", "mul", "max", "min"});
}

void scatter_elements(OpContext& op) {
  require_scatter_reduction(op);
  ops::require_element_indices(op, from_attribute(op, "axis", 0));
  require_shape(op, 2, op.shape(1), "for these indices");
  ops::same_shape(op);
}

Shape picked_slices(const OpContext& op) {
  require_rank_at_least(op, 0, 1);
  return ops::picked_slices(op, op.integer("batch_dims", 0), ops::Indices::wrap);
}

void gather_nd(OpContext& op) {
  const Shape slices = picked_slices(op);
  op.set_shape(0, slices);
  if (!slices) return;
  // The specification wants equal batch axes. onnxruntime only shares the indices out among the batches.
  Dim batches = 1;
  for (std::int64_t axis = 0; axis < op.integer("batch_dims", 0); ++axis) batches = batches * op.dim(0, axis);
  Dim picks = 1;
  for (std::int64_t axis = 0; axis + 1 < std::ssize(op.shape(1).value_or(Dims())); ++axis)
    picks = picks * op.dim(1, axis);
  if (batches.is(1) || batches.is(0) || batches == picks) return;
  op.require({multiple_of(picks, batches)}, Cause::equal_sizes, {Blame::dim(1, 0), Blame::dim(0, 0)}, [&] {
    return fmt::format("has indices {} whose batch axes do not fit {}", op.show(1), op.show(0));
  });
}

void scatter_nd(OpContext& op) {
  require_scatter_reduction(op);
  require_shape(op, 2, picked_slices(op), "for these indices");
  ops::same_shape(op);
}

constexpr auto tensor_table = std::to_array<Binding>({
    {"Concat",
     [](OpContext& op) {
       ops::concat(op, {0, op.input_count()}, from_attribute(op, "axis", 1), /*skips_empty=*/true);
     }},
    {"Constant", constant},
    {"ConstantOfShape", constant_of_shape},
    {"DepthToSpace SpaceToDepth", depth_and_space},
    {"Expand", expand},
    {"Flatten", [](OpContext& op) { ops::flatten(op, op.integer("axis", 1)); }},
    {"Gather",
     [](OpContext& op) {
       ops::gather(op, op.shape(0), from_attribute(op, "axis", 0), 0, ops::Indices::wrap);
     }},
    {"GatherElements", [](OpContext& op) { ops::gather_elements(op, from_attribute(op, "axis", 0)); }},
    {"GatherND", gather_nd},
    {"NonZero", non_zero},
    {"OneHot", one_hot},
    {"Pad", pad, 2},
    {"Range", [](OpContext& op) { ops::range(op, /*must_advance=*/false); }},
    {"Reshape", reshape, 5},
    {"Scatter ScatterElements", scatter_elements},
    {"ScatterND", scatter_nd},
    {"Shape", shape},
    {"Size", ops::size},
    {"Slice", slice},
    {"Split", split, 2},
    {"Squeeze", squeeze},
    {"Tile", tile, 6},
    {"Transpose", [](OpContext& op) { ops::transpose(op, from_attribute(op, "perm")); }},
    {"Trilu", [](OpContext& op) { ops::triangle(op, op.flag("upper", true)); }},
    {"Unsqueeze", [](OpContext& op) { ops::unsqueeze(op, from_either(op, "axes", 1)); }},
});

}  // namespace

std::span<const Binding> tensor_rules() { return tensor_table; }

}  // namespace graphlens::onnx
