#include "frontends/targets/ascend/mapping/mappers.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <unordered_map>

#include "core/index/labels.h"
#include "frontends/ge/dtypes.h"
#include "frontends/targets/ascend/ge_nodes.h"
#include "frontends/tensorflow/ops/catalogue.h"

namespace graphlens::ascend {
namespace {

void copy_flag(const Op& op, GeDraft& draft, std::string_view from, std::string_view to) {
  const Attribute* flag = value_or_default(op, from);
  if (flag != nullptr && flag->integers().size() == 1) draft.set_flag(to, flag->integers().front() != 0);
}

void copy_dtype_as_number(const Op& op, GeDraft& draft, std::string_view from, std::string_view to) {
  const Attribute* dtype = value_or_default(op, from);
  draft.set_integer(to, ge::api_number(dtype != nullptr ? dtype->dtype() : DType::unknown));
}

/// Data and Variable have an input that nothing feeds.
void map_source(const Op& /*op*/, GeDraft& draft) {
  if (draft.output_types.empty()) return;
  draft.inputs = {Name()};
  draft.input_types = {draft.output_types.front()};
}

void map_result(const Op& op, GeDraft& draft) { draft.set_string("original_type", op.node().op.text()); }

void map_cast(const Op& op, GeDraft& draft) { copy_dtype_as_number(op, draft, "DstT", "dst_type"); }

void map_shape(const Op& op, GeDraft& draft) { copy_dtype_as_number(op, draft, "out_type", "dtype"); }

void map_matmul(const Op& op, GeDraft& draft) {
  copy_flag(op, draft, "transpose_a", "transpose_x1");
  copy_flag(op, draft, "transpose_b", "transpose_x2");
}

void map_batch_matmul(const Op& op, GeDraft& draft) {
  copy_flag(op, draft, "adj_x", "adj_x1");
  copy_flag(op, draft, "adj_y", "adj_x2");
}

void map_leaky_relu(const Op& op, GeDraft& draft) {
  const Attribute* slope = value_or_default(op, "alpha");
  if (slope != nullptr && slope->reals().size() == 1)
    draft.set_real("negative_slope", slope->reals().front());
}

void map_arg_max(const Op& op, GeDraft& draft) {
  if (const Attribute* dtype = value_or_default(op, "output_type")) draft.set_dtype("dtype", dtype->dtype());
}

void map_softmax(const Op& /*op*/, GeDraft& draft) {
  draft.set_integers("axes", std::array<std::int64_t, 1>{-1});
}

void map_mean(const Op& /*op*/, GeDraft& draft) { draft.set_flag("noop_with_empty_axes", true); }

/// GE works SAME and VALID out from `padding` when it infers shapes, so `pads` holds only explicit amounts.
void map_convolution(const Op& op, GeDraft& draft) {
  std::array<std::int64_t, 4> pads{};
  const Attribute* amounts = value_or_default(op, "explicit_paddings");
  if (amounts != nullptr && amounts->integers().size() == 2 * pads.size()) {
    const bool has_channels_first = text_of(value_or_default(op, "data_format")) == "NCHW";
    std::ranges::copy(amounts->integers().subspan(has_channels_first ? 4 : 2, pads.size()), pads.begin());
  }
  draft.set_integers("pads", pads);
  if (draft.input_types.size() > 1) draft.input_types[1].layout = op.rewriter().store().intern("HWCN");
}

/// Only the third version has all six of BatchNorm's outputs.
void map_batch_norm(const Op& /*op*/, GeDraft& draft) {
  if (draft.output_types.size() != 5) return;
  draft.output_types.push_back(Type::tensor(DType::float32));
  draft.output_types.back().layout = draft.output_types.front().layout;
}

constexpr auto if_roles = std::to_array<SubgraphRole>({{"then_branch", 1}, {"else_branch", 1}});
constexpr auto case_roles = std::to_array<SubgraphRole>({{"branches", 1}});
constexpr auto while_roles = std::to_array<SubgraphRole>({{"cond", 0, false}, {"body", 0}});
constexpr auto call_roles = std::to_array<SubgraphRole>({{"f", 0}});

constexpr auto mappers = std::to_array<Mapper>({
    {"Placeholder", "Data", map_source},
    {"PlaceholderV2", "Data", map_source},
    {"_Arg", "Data", map_source},
    {"_Retval", "FrameworkOp", map_result},
    {"VariableV2", "Variable", map_source},
    {"Variable", "Variable", map_source},
    {"Cast", "Cast", map_cast},
    {"Shape", "Shape", map_shape},
    {"ShapeN", "ShapeN", map_shape},
    {"Size", "Size", map_shape},
    {"Squeeze", "Squeeze", map_squeeze},
    {"MatMul", "MatMul", map_matmul},
    {"BatchMatMul", "BatchMatMul", map_batch_matmul},
    {"BatchMatMulV2", "BatchMatMulV2", map_batch_matmul},
    {"Conv2D", "Conv2D", map_convolution},
    {"DepthwiseConv2dNative", "DepthwiseConv2D", map_convolution},
    {"FusedBatchNormV3", "BatchNorm", map_batch_norm},
    {"FusedBatchNormV2", "BatchNorm", map_batch_norm},
    {"FusedBatchNorm", "BatchNorm", map_batch_norm},
    {"LeakyRelu", "LeakyRelu", map_leaky_relu},
    {"ArgMax", "ArgMaxV2", map_arg_max},
    {"ResizeBilinear", "ResizeBilinearV2"},
    {"Softmax", "SoftmaxV2", map_softmax},
    {"LogSoftmax", "LogSoftmaxV2", map_softmax},
    {"Mean", "ReduceMean", map_mean},
    {"Sum", "ReduceSum"},
    {"Prod", "ReduceProd"},
    {"Max", "ReduceMax"},
    {"Min", "ReduceMin"},
    {"All", "ReduceAll"},
    {"Any", "ReduceAny"},
    {"If", "If", nullptr, if_roles},
    {"StatelessIf", "StatelessIf", nullptr, if_roles},
    {"Case", "Case", nullptr, case_roles},
    {"StatelessCase", "Case", nullptr, case_roles},
    {"While", "While", nullptr, while_roles},
    {"StatelessWhile", "StatelessWhile", nullptr, while_roles},
    {"PartitionedCall", "PartitionedCall", nullptr, call_roles},
    {"StatefulPartitionedCall", "StatefulPartitionedCall", nullptr, call_roles},
});

/// GE's parser has these built in, under TensorFlow's names, though the catalogue may not describe them.
constexpr auto kept_ops = std::to_array<std::string_view>(
    {"Bitcast", "BroadcastArgs", "BroadcastGradientArgs", "ControlTrigger", "DestroyTemporaryVariable",
     "Empty", "GuaranteeConst", "PlaceholderWithDefault", "PreventGradient", "Snapshot",
     "TemporaryVariable"});

using MapperTable = std::unordered_map<std::string_view, const Mapper*>;

MapperTable mappers_by(std::string_view Mapper::* key) {
  MapperTable table;
  for (const Mapper& mapper : mappers) table.emplace(mapper.*key, &mapper);
  return table;
}

}  // namespace

const Attribute* value_or_default(const Op& op, std::string_view name) {
  const tensorflow::OpDef* known = tensorflow::find_op_def(op.op_name());
  const AttributeSchema* def = known != nullptr ? known->attribute(name) : nullptr;
  return def != nullptr ? tensorflow::value_of(*def, op.attributes()) : op.attribute(name);
}

void refuse(const Op& op, const CodedRule& rule, std::string_view fault) {
  const std::string message = fmt::format("{} {}", describe(op.node()), fault);
  report_hazard(op.rewriter(), op.id(), rule, message, Severity::error);
  throw Refusal(message, op.id());
}

const Mapper* find_mapper(std::string_view tensorflow_op) {
  static const MapperTable& table = *new MapperTable(mappers_by(&Mapper::tensorflow_op));
  const auto found = table.find(tensorflow_op);
  return found != table.end() ? found->second : nullptr;
}

bool is_kept_by_parser(std::string_view tensorflow_op) {
  return std::ranges::contains(kept_ops, tensorflow_op);
}

std::string_view tensorflow_name(std::string_view ge_op) {
  static const MapperTable& table = *new MapperTable(mappers_by(&Mapper::ge_op));
  const auto found = table.find(ge_op);
  return found != table.end() && ge_op != "FrameworkOp" ? found->second->tensorflow_op : ge_op;
}

}  // namespace graphlens::ascend
