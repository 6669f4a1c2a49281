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

void infer_fill(OpContext& op) {
  require_single(op, 1);
  ops::fill(op, sizes_in(op, 0), op.input(1));
}

void infer_filled_like(OpContext& op) {
  const DType dtype = op.output().type.dtype;
  Fact value{Type::tensor(dtype, Dims())};
  if (is_integer(dtype) || is_float(dtype) || dtype == DType::boolean)
    value.elements = Dims{op.schema().name == "OnesLike" ? 1 : 0};
  ops::fill(op, op.shape(0), value);
}

void infer_shape(OpContext& op) {
  for (std::size_t slot = 0; slot < op.input_count(); ++slot) ops::set_sizes(op, slot, op.shape(slot));
}

void infer_variable_shape(OpContext& op) {
  const auto& held = op.input(0).type.element;
  ops::set_sizes(op, 0, held ? held->shape : Shape());
}

void infer_rank(OpContext& op) {
  op.set_shape(0, Dims());
  if (const Shape& shape = op.shape(0)) op.output().elements = Dims{std::ssize(*shape)};
}

void infer_lin_space(OpContext& op) { op.set_shape(0, Dims{size_in(op, 2)}); }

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
    std::ranges::transform(*a, *b, a->begin(), [](const Dim& x, const Dim& y) {
      return conflict(x, y) && !x.is(1) && !y.is(1) ? Dim() : broadcast(x, y);
    });
  }
  ops::set_sizes(op, 0, b ? a : Shape());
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
    ops::set_sizes(op, slot, axes);
  }
}

void infer_concat_offset(OpContext& op) {
  Shape offset = shape_from_contents(op, 1);
  const auto axis = offset ? single_axis(op, from_input(op, 0), offset->size(), 1) : std::nullopt;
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

std::span<const Binding> generator_rules() {
  static constexpr auto rules = std::to_array<Binding>({
      {"Const HostConst", infer_const},
      {"ImmutableConst Placeholder PlaceholderV2 TemporaryVariable VariableV2", infer_from_shape_attribute},
      {"Variable", infer_from_old_shape_attribute},
      {"PlaceholderWithDefault", infer_placeholder_with_default},
      {"Empty ParameterizedTruncatedNormal RandomStandardNormal RandomUniform RandomUniformInt "
       "StatelessRandomNormal StatelessRandomNormalV2 StatelessRandomUniform StatelessRandomUniformInt "
       "StatelessRandomUniformIntV2 StatelessRandomUniformV2 StatelessTruncatedNormal "
       "StatelessTruncatedNormalV2 StridedSliceGrad TruncatedNormal",
       infer_from_sizes},
      {"Fill", infer_fill},
      {"OnesLike ZerosLike", infer_filled_like},
      {"Shape ShapeN", infer_shape},
      {"VariableShape", infer_variable_shape},
      {"Rank", infer_rank},
      {"Size", ops::size},
      {"Range", [](OpContext& op) { ops::range(op, /*must_advance=*/true); }},
      {"LinSpace", infer_lin_space},
      {"OneHot", [](OpContext& op) { ops::one_hot(op, from_attribute(op, "axis", -1)); }},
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
       "L2Loss LookupTableSizeV2 MergeSummary OneShotIterator ReadFile RequantizationRange ScalarSummary "
       "ShardedFilename StatelessRandomGetAlg StringFormat TensorArraySizeV3 TensorListLength Timestamp "
       "VarIsInitializedOp EncodePng IteratorFromStringHandleV2 IteratorToStringHandle OptionalFromValue "
       "OptionalHasValue OptionalNone SerializeTensor",
       infer_scalars},
  });
  return rules;
}

}  // namespace graphlens::tensorflow
