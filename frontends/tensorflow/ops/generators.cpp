#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "frontends/tensorflow/ops/rules.h"

namespace graphlens::tensorflow {
namespace {

void infer_const(OpContext& op) {
  const auto tensors = op.attribute("value")->tensors();
  if (tensors.empty()) return;
  const Tensor& value = *tensors.front();
  const DType stated = op.output().type.dtype;
  if (value.dtype != stated && value.dtype != DType::unknown) {
    Finding finding =
        op.attribute_finding("dtype", fmt::format("{}, but its value is {}", stated, value.dtype));
    finding.code = Code::type_mismatch;
    throw RuleFailure(std::move(finding));
  }
  // Where the size is wrong, it may be the shape that is.
  const bool has_wrong_size = value.place == DataPlace::memory && !value.repeats_last && raw_size(value) &&
                              *raw_size(value) != value.bytes.size();
  if (!value.flaw.empty() || has_wrong_size) return;
  op.output() = fact_of(value);
  op.output().type.dtype = stated;
}

void infer_from_shape_attribute(OpContext& op) { op.set_shape(0, shape_attribute(op, "shape")); }

void infer_placeholder_with_default(OpContext& op) {
  const Shape stated = shape_attribute(op, "shape");
  if (shapes_conflict({.shape = stated}, {.shape = op.shape(0)}))
    op.fail(Code::shape_mismatch, {Blame::shape(0)}, "has the shape {}, but its default is {}",
            to_string(*stated), op.show(0));
  op.set_shape(0, stated);
}

void infer_from_sizes(OpContext& op) { op.set_shape(0, sizes_in(op, 0)); }

void fill_with(OpContext& op, const Dim& element) {
  Fact& result = op.output();
  const auto shape = small_shape(result.type.shape);
  if (shape && (is_integer(result.type.dtype) || result.type.dtype == DType::boolean))
    result.elements.emplace(static_cast<std::size_t>(*element_count(*shape)), element);
}

void infer_fill(OpContext& op) {
  require_single(op, 1);
  infer_from_sizes(op);
  fill_with(op, op.scalar(1));
}

void infer_filled_like(OpContext& op) {
  infer_like_first(op);
  fill_with(op, op.schema().name == "OnesLike" ? 1 : 0);
}

void set_vector(OpContext& op, std::size_t slot, const Shape& elements) {
  op.set_shape(slot, Dims{elements ? Dim(std::ssize(*elements)) : Dim()});
  Fact& result = op.output(slot);
  result.elements = elements;
  if (!elements) return;
  for (Dim& element : *result.elements) element = fit_to(element, result.type.dtype);
}

void infer_shape(OpContext& op) {
  for (std::size_t slot = 0; slot < op.input_count(); ++slot) set_vector(op, slot, op.shape(slot));
}

void infer_variable_shape(OpContext& op) {
  const auto& held = op.input(0).type.element;
  set_vector(op, 0, held ? held->shape : Shape());
}

void infer_size(OpContext& op) {
  op.set_shape(0, Dims());
  if (const Shape& shape = op.shape(0))
    op.output().elements = Dims{fit_to(op.schema().name == "Rank" ? Dim(std::ssize(*shape)) : product(*shape),
                                       op.output().type.dtype)};
}

/// Only whole floats are counted: with others, the count rests on how they are rounded.
Dim whole_scalar(const OpContext& op, std::size_t slot) {
  require_single(op, slot);
  const auto elements = elements_of(op.input(slot));
  return elements && elements->size() == 1 ? elements->front() : Dim();
}

void infer_range(OpContext& op) {
  const Dim start = whole_scalar(op, 0);
  const Dim limit = whole_scalar(op, 1);
  const Dim step = whole_scalar(op, 2);
  op.set_shape(0, Dims{Dim()});
  if (!step.is_number()) return;
  const Dim span = step.number() < 0 ? start - limit : limit - start;
  if (step.is(0) || provably_less(span, 0)) {
    op.fail(Code::invalid_shape, {Blame::contents(2), Blame::contents(1)},
            "never gets from {} to {} in steps of {}", start, limit, step);
  }
  const Dim count = ceil_div(span, std::abs(step.number()));
  op.set_shape(0, Dims{count});
  if (!is_integer(op.output().type.dtype) || !small_shape(op.output().type.shape)) return;
  Dims& elements = op.output().elements.emplace();
  for (std::int64_t i = 0; i < count.number(); ++i) elements.push_back(start + (step * i));
}

void infer_lin_space(OpContext& op) { op.set_shape(0, Dims{size_in(op, 2)}); }

void infer_one_hot(OpContext& op) {
  const Dim depth = size_in(op, 1);
  Shape shape = op.shape(0);
  if (!shape) return;
  const std::size_t axis = normalize_axis(op, op.integer("axis", -1), shape->size() + 1);
  shape->insert(shape->begin() + static_cast<std::ptrdiff_t>(axis), depth);
  op.set_shape(0, std::move(shape));
}

void infer_multinomial(OpContext& op) {
  op.set_shape(0, Dims{dims_at_rank(op, 0, 2).front(), size_in(op, 1)});
}

void infer_broadcast_args(OpContext& op) {
  Shape a = shape_from_contents(op, 0);
  Shape b = shape_from_contents(op, 1);
  if (a && b) {
    const std::size_t rank = std::max(a->size(), b->size());
    a->insert(a->begin(), rank - a->size(), 1);
    b->insert(b->begin(), rank - b->size(), 1);
    std::ranges::transform(*a, *b, a->begin(),
                           [](const Dim& x, const Dim& y) { return broadcast(x, y).value_or(Dim()); });
  }
  set_vector(op, 0, b ? a : Shape());
}

/// For each of two shapes, the axes along which it was broadcast.
void infer_broadcast_gradient_args(OpContext& op) {
  std::array shapes{op.numbers(0), op.numbers(1)};
  for (std::size_t slot = 0; slot < shapes.size(); ++slot) {
    Shape axes;
    if (shapes[0] && shapes[1]) axes.emplace();
    if (axes && shapes[0] != shapes[1]) {
      const std::int64_t rank = std::max(std::ssize(*shapes[0]), std::ssize(*shapes[1]));
      const std::int64_t missing = rank - std::ssize(*shapes[slot]);
      for (std::int64_t axis = 0; axis < rank; ++axis) {
        if (axis < missing || (*shapes[slot])[static_cast<std::size_t>(axis - missing)] == 1)
          axes->emplace_back(axis);
      }
    }
    set_vector(op, slot, axes);
  }
}

void infer_concat_offset(OpContext& op) {
  Shape offset = shape_from_contents(op, 1);
  const auto axis = offset ? axis_in(op, 0, offset->size(), 1) : std::nullopt;
  if (axis) std::ranges::fill(*offset, 0);
  for (std::size_t slot = 0; slot < op.output_count(); ++slot) {
    op.set_shape(slot, op.shape(slot + 1));
    if (!axis) continue;
    op.output(slot).elements = offset;
    const Shape& sizes = op.input(slot + 1).elements;
    (*offset)[*axis] = (*offset)[*axis] + (sizes && *axis < sizes->size() ? (*sizes)[*axis] : Dim());
  }
}

void infer_invert_permutation(OpContext& op) {
  op.set_shape(0, dims_at_rank(op, 0, 1));
  const auto order = op.numbers(0);
  if (!order) return;
  Dims& inverse = op.output().elements.emplace(order->size());
  for (std::size_t i = 0; i < order->size(); ++i) {
    if (const auto place = static_cast<std::size_t>((*order)[i]); place < inverse.size())
      inverse[place] = static_cast<std::int64_t>(i);
  }
}

/// Iterators, datasets and compiled modules state what they yield.
void infer_from_output_shapes(OpContext& op) {
  const std::string_view stated = op.schema().name == "XlaCallModule" ? "Sout" : "output_shapes";
  for (std::size_t slot = 0; slot < op.output_count(); ++slot)
    op.set_shape(slot, shape_attribute(op, stated, slot));
}

void infer_key_and_counter(OpContext& op) {
  op.set_shape(0, Dims{1});
  op.set_shape(1, Dims{2});
  op.set_shape(2, Dims());
}

}  // namespace

std::span<const Rule> generator_rules() {
  static constexpr auto rules = std::to_array<Rule>({
      {"Const HostConst", infer_const},
      {"ImmutableConst Placeholder PlaceholderV2 TemporaryVariable VariableV2", infer_from_shape_attribute},
      {"Variable", infer_from_old_shape_attribute},
      {"PlaceholderWithDefault", infer_placeholder_with_default},
      {"Empty ParameterizedTruncatedNormal RandomStandardNormal RandomUniform RandomUniformInt "
       "StatelessRandomNormal "
       "StatelessRandomNormalV2 StatelessRandomUniform StatelessRandomUniformInt StatelessRandomUniformIntV2 "
       "StatelessRandomUniformV2 StatelessTruncatedNormal StatelessTruncatedNormalV2 StridedSliceGrad "
       "TruncatedNormal",
       infer_from_sizes},
      {"Fill", infer_fill},
      {"OnesLike ZerosLike", infer_filled_like},
      {"Shape ShapeN", infer_shape},
      {"VariableShape", infer_variable_shape},
      {"Rank Size", infer_size},
      {"Range", infer_range},
      {"LinSpace", infer_lin_space},
      {"OneHot", infer_one_hot},
      {"Multinomial StatelessMultinomial", infer_multinomial},
      {"BroadcastArgs", infer_broadcast_args},
      {"BroadcastGradientArgs", infer_broadcast_gradient_args},
      {"ConcatOffset", infer_concat_offset},
      {"InvertPermutation", infer_invert_permutation},
      {"DatasetToSingleElement IteratorGetNext IteratorGetNextSync OptionalGetValue ReduceDataset "
       "XlaCallModule",
       infer_from_output_shapes},
      {"StatelessRandomGetKeyCounter StatelessRandomGetKeyCounterAlg", infer_key_and_counter},
      {"AudioSummaryV2 EncodeJpeg EncodeWav HistogramSummary ImageSummary IsVariableInitialized IteratorV2 "
       "L2Loss "
       "LookupTableSizeV2 MergeSummary OneShotIterator ReadFile RequantizationRange ScalarSummary "
       "ShardedFilename StatelessRandomGetAlg StringFormat TensorArraySizeV3 TensorListLength Timestamp "
       "VarIsInitializedOp EncodePng IteratorFromStringHandleV2 IteratorToStringHandle OptionalFromValue "
       "OptionalHasValue OptionalNone SerializeTensor",
       infer_scalars},
  });
  return rules;
}

}  // namespace graphlens::tensorflow
