#include <algorithm>
#include <array>
#include <ranges>
#include <utility>

#include "frontends/onnx/contrib/catalogue.h"
#include "frontends/onnx/dtypes.h"
#include "frontends/onnx/ops/rules.h"
#include "frontends/targets/mindspore_lite/domains.h"

namespace graphlens::onnx::lite {
namespace {

std::vector<FactPtr> inputs_of(const OpContext& op) { return {std::from_range, op.inputs()}; }

FactPtr reshaped(const OpContext& op, std::size_t slot, Shape shape) {
  return share({Type::tensor(op.dtype(slot), std::move(shape))});
}

DType dtype_in(const OpContext& op, std::string_view attribute, DType otherwise) {
  const DType dtype = dtype_from_code(op.integer(attribute, code_of(otherwise)));
  if (dtype == DType::unknown) op.fail_attribute(attribute, "with a number that is no dtype");
  return dtype;
}

void all_gather(OpContext& op) {
  Shape dims = op.shape(0);
  // It grows with the number of devices, which the model does not tell.
  if (dims && !dims->empty()) dims->front() = {};
  op.set_shape(0, std::move(dims));
}

void convert(OpContext& op) {
  op.output() = op.input(0);
  op.output().type = Type::tensor(dtype_in(op, "to", DType::unknown), op.shape(0));
}

void deformable_conv(OpContext& op) {
  for (std::size_t slot = 0; slot < 3; ++slot) require_rank(op, slot, 4);
  op.set_shape(0, Dims{op.dim(0, 0), op.dim(1, 0), op.dim(2, 2), op.dim(2, 3)});
}

void gather_d(OpContext& op) {
  require_single(op, 1);
  if (op.shape(0)) require_rank(op, 2, op.shape(0)->size());
  op.set_shape(0, op.shape(2));
}

void matmul(OpContext& op) {
  std::vector<FactPtr> operands;
  for (const std::string_view flag : {"transpose_a", "transpose_b"}) {
    Shape dims = op.shape(operands.size());
    if (op.integer(flag, 0) != 0 && dims && dims->size() >= 2) std::swap(dims->end()[-1], dims->end()[-2]);
    operands.push_back(reshaped(op, operands.size(), std::move(dims)));
  }
  infer_as(op, "MatMul", 13, std::move(operands), {});
}

void multinomial(OpContext& op) {
  require_rank(op, 0, 2);
  op.output().type = Type::tensor(dtype_in(op, "dtype", DType::int32), Dims{op.dim(0, 0), op.scalar(1)});
}

void infer_non_zero(OpContext& op) {
  const Shape& dims = op.shape(0);
  const Dim rank = dims && !dims->empty() ? Dim(std::ssize(*dims)) : Dim();
  op.output().type = Type::tensor(dtype_in(op, "dtype", DType::int32), Dims{Dim(), rank});
}

void one_hot(OpContext& op) {
  require_single(op, 2);
  require_single(op, 3);
  infer_as(op, "OneHot", 11, {op.shared_input(0), op.shared_input(1), reshaped(op, 2, Dims{2})},
           op.attributes());
}

void infer_pad(OpContext& op) {
  Fact pads{Type::tensor(DType::int64, Dims{op.shape(1) ? product(*op.shape(1)) : Dim()})};
  if (const auto& pairs = op.input(1).elements) {
    pads.elements.emplace();
    for (const std::size_t side : {0UZ, 1UZ}) {
      for (std::size_t at = side; at < pairs->size(); at += 2) pads.elements->push_back((*pairs)[at]);
    }
  }
  infer_as(op, "Pad", 19, {op.shared_input(0), share(std::move(pads))}, op.attributes());
}

void resize(OpContext& op) {
  std::vector<FactPtr> inputs(is_float(op.dtype(1)) ? 3 : 4);
  inputs.front() = op.shared_input(0);
  inputs.back() = op.shared_input(1);
  if (op.dtype(1) != DType::unknown) {
    infer_as(op, "Resize", 19, std::move(inputs), op.attributes());
  } else if (op.shape(0)) {
    op.set_shape(0, Dims(op.shape(0)->size()));
  }
}

void roi_align(OpContext& op) {
  require_rank(op, 0, 4);
  require_rank(op, 1, 2);
  require_size(op, {1, 1}, 5, "the batch index and two corners");
  op.set_shape(
      0, Dims{op.dim(1, 0), op.dim(0, 1), op.integer("output_height", 1), op.integer("output_width", 1)});
}

void scale(OpContext& op) {
  Shape dims = op.shape(1);
  if (!dims || !op.shape(0)) return;
  const std::size_t rank = op.shape(0)->size();
  dims->resize(std::max(dims->size(), rank - normalize_axis(op, op.integer("axis", 0), rank)), 1);
  infer_as(op, "Mul", 14, {op.shared_input(0), reshaped(op, 1, std::move(dims))}, {});
}

void strided_slice(OpContext& op) { infer_as(op, "Slice", 13, inputs_of(op), {}); }

void tensor_list(OpContext& op) { op.output().type.kind = TypeKind::sequence; }

void tensor_list_set_item(OpContext& op) {
  const auto& held = op.input(0).type.element;
  const Type& item = op.input(2).type;
  op.output().type = Type::holding(TypeKind::sequence, held ? common_type(*held, item) : item);
}

void tensor_list_stack(OpContext& op) {
  const auto& held = op.input(0).type.element;
  Type stacked = Type::tensor(held ? held->dtype : DType::unknown, held ? held->shape : Shape());
  if (stacked.shape) stacked.shape->insert(stacked.shape->begin(), Dim());
  op.output().type = std::move(stacked);
}

void uniform_real(OpContext& op) {
  op.output().type = Type::tensor(DType::float32, shape_from_contents(op, 0));
}

void unsqueeze(OpContext& op) { infer_as(op, "Unsqueeze", 11, inputs_of(op), op.attributes()); }

/// In the notation of `Signature`. T and U are any tensor, I and J an index, B a boolean, and V anything.
struct OwnOp {
  std::string_view name;
  std::string_view inputs;
  std::string_view outputs;
  std::string_view attributes;
  ops::Rule rule;
  std::string_view doc;
};

constexpr auto own_ops = std::to_array<OwnOp>({
    {"AllGather", "x:T", "y:T", "", all_gather, "Joins every device's x along axis 0."},
    {"AllReduce", "x:T", "y:T", "op:string group:string fusion:int", ops::same_shape,
     "Sums every device's x."},
    {"Convert", "x:T", "y:U", "to:int", convert, "A Cast between a narrowed value and one that is not."},
    {"DeformableConv2d", "x:T filter:T offsets:T bias?:T", "y:T", "format?:string", deformable_conv,
     "A modulated deformable convolution. The channels of offsets are all x, all y, then the mask."},
    {"GatherD", "x:T dim:J indices:I", "y:T", "", gather_d, "GatherElements, with its axis as an input."},
    {"If", "cond:B captures+:V", "outputs+:V", "then_branch:graph else_branch:graph", if_rule,
     "An If that passes its captures to both branches."},
    {"MatMulFusion", "a:T b:T bias?:T", "y:T", "transpose_a?:int transpose_b?:int", matmul,
     "MatMul, after swapping the last two axes of either operand."},
    {"Multinomial", "logits:T num_samples:I", "y:U", "dtype?:int seed?:float", multinomial,
     "Multinomial, with its sample size as an input."},
    {"OneHot", "indices:U depth:V on:T off:T", "y:T", "axis?:int", one_hot, "OneHot, with its values apart."},
    {"PadFusion", "x:T paddings:I value?:T", "y:T", "mode?:string", infer_pad,
     "Pad. Read in order, paddings holds a begin and an end for each axis."},
    {"ROIAlign", "x:T rois:T", "y:T", "format?:string", roi_align,
     "RoiAlign, with each region's batch index before its corners."},
    {"RandomNormal", "like:T", "y:T", "mean?:float scale?:float seed?:float", ops::same_shape,
     "Normal samples, of the type and shape of its input."},
    {"Resize", "x:T scales_or_sizes:U", "y:T", "format?:string", resize,
     "Resize by scales (floats) or to sizes (integers). In NHWC, two of them are the height's and the "
     "width's."},
    {"ReverseV2", "x:T", "y:T", "axis:ints", ops::same_shape, "Reverses x along each axis."},
    {"ScaleFusion", "x:T scale:T", "y:T", "axis:int", scale,
     "Multiplies x by scale, whose axes start at axis."},
    {"StridedSlice", "x:T starts:I ends:I axes:J steps:J", "y:T", "", strided_slice,
     "Slice, with all its inputs."},
    {"TensorList", "", "list:V", "", tensor_list, "An empty list of tensors."},
    {"TensorListSetItem", "list:V index:I item:T", "result:V", "", tensor_list_set_item,
     "The list, with item at index."},
    {"TensorListStack", "list:V", "y:T", "element_dtype?:int element_shape?:ints", tensor_list_stack,
     "Stacks a list along a new axis 0. The attributes describe the elements of an empty one."},
    {"UniformReal", "shape:I", "y:T", "seed?:float", uniform_real, "Uniform float32 samples from [0, 1)."},
    {"Unsqueeze", "x:T", "y:T", "axes:ints", unsqueeze, "Unsqueeze, with its axes as an attribute."},
    {"Where", "x:T", "y:I", "is_nonzero:int dtype?:int", infer_non_zero,
     "The index of each non-zero element, as a row."},
    {"While", "state+:V", "final_state+:V", "cond:graph body:graph", while_rule,
     "Replaces the state by what body makes of it, while cond holds of it."},
});

OpSchema schema_for(const OwnOp& op) {
  OpSchema schema = schema_of({own_domain, op.name, op.inputs, op.outputs, op.attributes,
                               "T: U: V: I:int32,int64 J:int32,int64 B:bool"});
  for (TypeParameter& parameter : std::span(schema.type_parameters).first(2)) {
    for (unsigned dtype = 1; dtype < common_dtype_count; ++dtype)
      parameter.allowed.tensors.insert(static_cast<DType>(dtype));
  }
  schema.type_parameters[2].allowed.any = true;
  const bool has_format = schema.attribute("format") != nullptr;
  schema.doc = op.doc;
  schema.is_open = false;
  schema.infer = has_format ? in_either_format(op.rule) : op.rule;
  // These keep the attributes of the ops that they come from.
  schema.takes_any_attribute = has_format;
  schema.stays_on_constants = op.name == "Convert";
  schema.is_pure =
      !ops::is_among(op.name, "AllGather AllReduce Multinomial RandomNormal TensorList UniformReal");
  if (op.name == "If") schema.inputs.back().least = 0;
  return schema;
}

}  // namespace

const OpSchema* find_own_op(std::string_view op) {
  // Never freed: worker threads may still use schemas while the process exits.
  static const auto& schemas = *new std::vector(std::from_range, own_ops | std::views::transform(schema_for));
  const auto found = std::ranges::find(schemas, op, &OpSchema::name);
  return found != schemas.end() ? &*found : nullptr;
}

}  // namespace graphlens::onnx::lite
