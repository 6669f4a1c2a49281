#include "frontends/onnx/passes/float16/plan.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "core/io/weights.h"
#include "core/run/statistics.h"

namespace graphlens::onnx::passes {
namespace {

/// Other inputs give larger values than those that were measured.
constexpr double headroom = 4;
/// float16 loses digits below 6e-5, and most of a tensor's elements lie far below its largest.
constexpr double least_half_magnitude = 5e-4;

constexpr auto product_ops = std::to_array<std::string_view>(
    {"Attention", "Conv", "ConvTranspose", "Einsum", "GRU", "Gemm", "LSTM", "MatMul", "RNN"});
/// Their results grow with the size of their input, so no run bounds them.
constexpr auto summing_ops = std::to_array<std::string_view>(
    {"CumSum", "ReduceL1", "ReduceL2", "ReduceProd", "ReduceSum", "ReduceSumSquare"});

}  // namespace

Float16Plan::Float16Plan(Rewriter& rewriter, const ValueRanges& ranges, bool keeps_io)
    : rewriter_(&rewriter),
      analysis_(&rewriter.checked()),
      ranges_(&ranges),
      keeps_io_(keeps_io),
      ancestries_(rewriter.index().values().size()),
      is_variance_(rewriter.index().values().size()),
      is_sound_(rewriter.index().nodes().size()),
      is_half_(rewriter.index().nodes().size()),
      weight_magnitudes_(rewriter.index().values().size()) {
  const Index& index = rewriter.index();
  for (const ValueId value : index.values()) sources_.add(value);
  std::vector<NodeId> safe;
  for (const NodeId node : rewriter.nodes()) {
    if (index[index.graph_of(node)].function != nullptr) continue;
    rewriter.task().throw_if_cancelled();
    is_sound_[node] = true;
    trace_ancestry(node);
    trace_variance(node);
    if (rewriter.callee(node) != nullptr)
      rewriter.skip(node, "it calls a function; run inline-functions first");
    if (is_cast(node)) {
      const ValueId input = rewriter.input(node, 0);
      if (is_float32(input) && is_float32(rewriter.output(node)))
        sources_[rewriter.output(node)] = sources_[input];
    } else if (has_half_form(node)) {
      std::string objection = objection_to(node);
      if (objection.empty()) safe.push_back(node);
      if (!objection.empty()) rewriter.skip(node, std::move(objection));
    }
  }
  place(safe);
}

bool Float16Plan::is_float32(ValueId value) const {
  const Type& type = analysis_->type(value);
  return type.kind == TypeKind::tensor && type.dtype == DType::float32;
}

bool Float16Plan::is_cast(NodeId node) const {
  return node && is_sound_[node] && rewriter_->index()[node].op == "Cast" &&
         rewriter_->index()[node].domain.empty();
}

bool Float16Plan::is_flexible(ValueId value) const {
  if (rewriter_->constant(value) != nullptr) return true;
  const NodeId producer = rewriter_->index()[value].producer;
  return is_cast(producer) && !is_float32(rewriter_->input(producer, 0));
}

ValueId Float16Plan::half_form(ValueId value) const {
  const NodeId producer = rewriter_->index()[value].producer;
  const ValueId input = is_cast(producer) ? rewriter_->input(producer, 0) : ValueId();
  return analysis_->type(input).dtype == DType::float16 ? input : ValueId();
}

bool Float16Plan::reads_half(NodeId node, std::size_t slot) const {
  return is_half_[node] && is_convertible(node, false, slot);
}

bool Float16Plan::is_made_half(ValueId value) const {
  const Index& index = rewriter_->index();
  const NodeId producer = index[value].producer;
  if (!producer) return is_half_port(value);
  return is_half_[producer] && is_convertible(producer, true, index.outputs(producer).position_of(value));
}

bool Float16Plan::is_half_port(ValueId value) const {
  const ValueEntry& entry = rewriter_->index()[value];
  if (keeps_io_ || entry.graph != main_graph || !is_float32(value) || rewriter_->constant(value) != nullptr ||
      entry.initializer != nullptr)
    return false;
  // One that is both stays as it is.
  return (entry.kind == ValueKind::input) != rewriter_->is_graph_output(value) && objection_to(value).empty();
}

bool Float16Plan::is_convertible(NodeId node, bool is_output, std::size_t slot) const {
  const OpSchema& schema = *rewriter_->schema(node);
  const Port* port = is_output ? schema.output_port(slot) : schema.input_port(slot);
  return is_float32(is_output ? rewriter_->output(node, slot) : rewriter_->input(node, slot)) &&
         port != nullptr && port->type_parameter &&
         schema.type_parameters[*port->type_parameter].allowed.tensors.contains(DType::float16);
}

/// Whether giving the node float16 inputs makes its results float16, and nothing else has to change.
bool Float16Plan::has_half_form(NodeId node) const {
  const Index& index = rewriter_->index();
  const OpSchema* schema = rewriter_->schema(node);
  if (schema == nullptr || index[node].has_subgraphs || index[node].op.text().ends_with("uantizeLinear"))
    return false;
  const auto is_plain = [&](ValueId value) {
    return !value || index[value].name.empty() ||
           (analysis_->type(value).kind == TypeKind::tensor &&
            analysis_->type(value).dtype != DType::unknown);
  };
  if (!std::ranges::all_of(index.inputs(node), is_plain) ||
      !std::ranges::all_of(index.outputs(node), is_plain))
    return false;

  std::vector<std::uint32_t> bound;
  for (std::size_t slot = 0; slot < index.inputs(node).size(); ++slot) {
    if (is_convertible(node, false, slot)) bound.push_back(*schema->input_port(slot)->type_parameter);
  }
  for (std::size_t slot = 0; slot < index.outputs(node).size(); ++slot) {
    if (!is_float32(rewriter_->output(node, slot)) || index[node].outputs[slot].empty()) continue;
    if (!is_convertible(node, true, slot) ||
        !std::ranges::contains(bound, *schema->output_port(slot)->type_parameter))
      return false;
  }
  return !bound.empty();
}

Float16Plan::Ancestry Float16Plan::ancestry_of(ValueId value) const {
  if (!is_float32(value)) return Ancestry::constants;
  if (const Tensor* tensor = rewriter_->constant(value)) {
    const bool is_matrix =
        std::ranges::count_if(tensor->dims, [](std::int64_t size) { return size > 1; }) > 1;
    return is_matrix ? Ancestry::data : Ancestry::constants;
  }
  const NodeId producer = rewriter_->index()[value].producer;
  return producer && is_sound_[producer] ? ancestries_[value] : Ancestry::data;
}

void Float16Plan::trace_ancestry(NodeId node) {
  const Index& index = rewriter_->index();
  Ancestry ancestry = Ancestry::constants;
  for (const ValueId input : index.inputs(node)) ancestry = std::max(ancestry, ancestry_of(input));
  const DType first = analysis_->type(rewriter_->input(node, 0)).dtype;
  if (index[node].has_subgraphs || (first != DType::float32 && bits_of(first) <= 16 &&
                                    first != DType::boolean && !index.inputs(node).empty())) {
    ancestry = Ancestry::data;
  } else if (index[node].op == "Range" || (is_cast(node) && is_integer(first))) {
    ancestry = Ancestry::integers;
  }
  for (const ValueId output : index.outputs(node)) ancestries_[output] = ancestry;
}

void Float16Plan::trace_variance(NodeId node) {
  const Index& index = rewriter_->index();
  const Node& record = index[node];
  if (record.outputs.empty()) return;
  const ValueId output = rewriter_->output(node);
  const auto is_mean = [&](Use use) { return index[use.node].op == "ReduceMean"; };
  const auto is_marked = [&](ValueId input) { return input && is_variance_[source(input)]; };
  if (record.op == "Pow" || (record.op == "Mul" && rewriter_->input(node, 0) == rewriter_->input(node, 1))) {
    is_variance_[output] = std::ranges::any_of(index.uses(output), is_mean);
  } else if (record.op == "ReduceMean" || record.op == "Add") {
    is_variance_[output] = std::ranges::any_of(index.inputs(node), is_marked);
  }
}

std::optional<double> Float16Plan::magnitude_of(ValueId value) const {
  const Tensor* tensor = rewriter_->constant(value);
  if (tensor == nullptr) return ranges_->magnitudes[value];
  std::optional<double>& magnitude = weight_magnitudes_[value];
  if (magnitude) return magnitude;
  magnitude = 0;
  stream_weights(rewriter_->model(), *tensor, [&](std::string_view piece) {
    const TensorData elements{.dtype = DType::float32, .count = piece.size() / sizeof(float), .raw = piece};
    magnitude = std::max(*magnitude, summarize({&elements, 1}).magnitude());
  });
  return magnitude;
}

std::string Float16Plan::objection_to(ValueId value) const {
  const Name name = rewriter_->index()[value].name;
  const std::optional<double> magnitude = magnitude_of(value);
  if (!magnitude) return fmt::format("no run has measured '{}'", name);
  if (*magnitude > largest_float16 / (rewriter_->constant(value) != nullptr ? 1 : headroom))
    return fmt::format("'{}' reaches {:.3g}, and float16 ends at {}", name, *magnitude, largest_float16);
  // One outlier, which made-up inputs may well lack, is enough.
  if (is_variance_[value]) return fmt::format("'{}' holds squares, which overflow on larger inputs", name);
  if (*magnitude > 0 && *magnitude < least_half_magnitude)
    return fmt::format("'{}' is at most {:.3g}, where float16 has few digits", name, *magnitude);
  return {};
}

std::string Float16Plan::objection_to(NodeId node) const {
  const Index& index = rewriter_->index();
  if (index[node].op == "Shape" || index[node].op == "Size") return {};
  if (std::ranges::contains(summing_ops, index[node].op.text()))
    return "its result grows with the size of its input";
  if (ancestries_[rewriter_->output(node)] == Ancestry::integers)
    return "it computes with sizes, positions or masks";
  for (std::size_t slot = 0; slot < index.outputs(node).size(); ++slot) {
    if (index[node].outputs[slot].empty() || !is_convertible(node, true, slot)) continue;
    if (std::string objection = objection_to(rewriter_->output(node, slot)); !objection.empty())
      return objection;
  }
  for (std::size_t slot = 0; slot < index.inputs(node).size(); ++slot) {
    if (!is_convertible(node, false, slot)) continue;
    // A bias that is all but zero is lost beside the result in float32 too; an epsilon is there not to be.
    const ValueId input = source(rewriter_->input(node, slot));
    const Tensor* tensor = rewriter_->constant(input);
    if (tensor != nullptr && tensor->dims.size() == 1 && tensor->dims.front() > 1 && magnitude_of(input) < 1)
      continue;
    if (std::string objection = objection_to(input); !objection.empty()) return objection;
  }
  return {};
}

bool Float16Plan::gains_from_half(NodeId node) const {
  const Index& index = rewriter_->index();
  return std::ranges::contains(product_ops, index[node].op.text()) ||
         std::ranges::any_of(index.inputs(node), [&](ValueId input) {
           const Tensor* tensor = is_float32(input) ? rewriter_->constant(source(input)) : nullptr;
           return tensor != nullptr && element_count(tensor->dims) > 1 && index[node].op != "Resize";
         });
}

std::optional<MinCut::Vertex> Float16Plan::side_of_reader(Use use, MinCut::Vertex vertex) const {
  if (!is_cast(use.node))
    return vertex != MinCut::sink && is_convertible(use.node, false, use.slot) ? vertex : MinCut::sink;
  if (analysis_->type(rewriter_->output(use.node)).dtype == DType::float16) return MinCut::source;
  return std::nullopt;
}

void Float16Plan::place(const std::vector<NodeId>& safe) {
  constexpr MinCut::Vertex half = MinCut::source;
  constexpr MinCut::Vertex single = MinCut::sink;
  const Index& index = rewriter_->index();
  MinCut cut;
  IdVector<NodeId, MinCut::Vertex> vertices(index.nodes().size(), single);
  for (const NodeId node : safe) vertices[node] = gains_from_half(node) ? half : cut.add_vertex();

  // A value needs a Cast if those that make it and read it are not all on one side.
  IdVector<ValueId, std::vector<MinCut::Vertex>> groups(index.values().size());
  for (const ValueId value : index.values()) {
    if (!is_float32(value) || (is_flexible(source(value)) && !half_form(source(value)))) continue;
    std::vector<MinCut::Vertex>& group = groups[source(value)];
    const NodeId producer = index[value].producer;
    if (source(value) == value && producer) group.push_back(half_form(value) ? half : vertices[producer]);
    if (!producer || rewriter_->is_graph_output(value)) group.push_back(is_half_port(value) ? half : single);
    for (const Use use : index.uses(value)) {
      if (const auto side = side_of_reader(use, vertices[use.node])) group.push_back(*side);
    }
  }
  for (const ValueId value : index.values()) {
    if (groups[value].size() > 1) cut.add_group(groups[value]);
  }
  const std::vector<bool> is_on_half_side = cut.solve();
  for (const NodeId node : safe) is_half_[node] = is_on_half_side[vertices[node]];
}

}  // namespace graphlens::onnx::passes
