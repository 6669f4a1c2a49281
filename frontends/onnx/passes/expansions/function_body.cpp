// An op's function body is first made a small model of its own, which the passes bring to the right opset and
// rid of what the node's types decide.

#include <algorithm>

#include "core/passes/pipeline.h"
#include "frontends/onnx/backend.h"
#include "frontends/onnx/dtypes.h"
#include "frontends/onnx/frontend.h"
#include "frontends/onnx/passes/expansions/expansions.h"
#include "frontends/onnx/passes/opsets/conversion.h"
#include "frontends/onnx/passes/support/splice.h"
#include "frontends/onnx/plugin.h"
#include "frontends/onnx/versions.h"
#include "frontends/onnx/writer/encoder.h"

namespace graphlens::onnx::passes {
namespace {

/// Copies records from another model's store.
class RecordCopier {
 public:
  RecordCopier(const Model& from, Rewriter& to) : from_(&from), to_(&to), store_(&to.store()) {}

  [[nodiscard]] Attribute copy(const Attribute& attribute) const {
    Attribute result{.name = copy(attribute.name), .type = attribute.type};
    switch (attribute.type.kind) {
      case AttributeKind::integer: result.values = store_->copy(attribute.integers()); break;
      case AttributeKind::real: result.values = store_->copy(attribute.reals()); break;
      case AttributeKind::string: result.values = store_->copy(copy_all(attribute.strings())); break;
      case AttributeKind::tensor: result.values = store_->copy(copy_all(attribute.tensors())); break;
      case AttributeKind::graph: result.values = store_->copy(copy_all(attribute.graphs())); break;
      default: throw NearMiss("its body has an attribute that is {}", attribute.type);
    }
    return result;
  }

  [[nodiscard]] const Graph* copy(const Graph* graph) const {
    return store_->add(Graph{.name = copy(graph->name),
                             .inputs = copy_all(std::span(graph->inputs)),
                             .outputs = copy_all(std::span(graph->outputs)),
                             .initializers = copy_all(std::span(graph->initializers)),
                             .nodes = copy_all(std::span(graph->nodes))});
  }

 private:
  template <class Record>
  [[nodiscard]] std::vector<Record> copy_all(std::span<const Record> records) const {
    std::vector<Record> copies;
    copies.reserve(records.size());
    for (const Record& record : records) copies.push_back(copy(record));
    return copies;
  }

  [[nodiscard]] Name copy(Name name) const { return name.empty() ? name : store_->intern(name.text()); }
  [[nodiscard]] std::string_view copy(std::string_view text) const { return store_->copy_text(text); }

  [[nodiscard]] const Declaration* copy(const Declaration* port) const {
    return to_->make_declaration(copy(port->name), type_of(port->type));
  }

  [[nodiscard]] const Tensor* copy(const Tensor* tensor) const {
    Tensor result = tensor_of(*to_, array_of(*from_, *tensor));
    result.name = copy(tensor->name);
    return store_->add(result);
  }

  [[nodiscard]] const Node* copy(const Node* node) const {
    NodeDraft draft(*store_);
    draft.set_op(node->op.text());
    draft.inputs = copy_all(node->inputs);
    draft.outputs = copy_all(node->outputs);
    draft.attributes = copy_all(node->attributes);
    return draft.build();
  }

  const Model* from_;
  Rewriter* to_;
  Store* store_;
};

/// A model that calls the body of the graph's one node. Null if libonnx has none.
ModelPtr calling_body(const Op& node, Graph graph) {
  Model model;
  model.ir_version = newest_ir_version();
  model.opsets = {{Name(), node.rewriter().opset_version(node.id())}};
  model.main = std::move(graph);
  std::string changed = plugin().with_function_body(
      flatten(encode_model(model, [](const Tensor&) { return std::nullopt; }), nullptr));
  if (changed.empty()) return nullptr;
  const auto read = frontend().read({.source = memory_source(std::move(changed))});
  return read ? read->model : nullptr;
}

/// The node alone, with ports named by their slots.
Graph graph_of_node(const Op& node) {
  Rewriter& rewriter = node.rewriter();
  Store& store = rewriter.store();
  Graph graph{.name = node.node().op};
  NodeDraft call(store);
  call.set_op(node.op_name());
  for (const Attribute& attribute : node.attributes()) call.set(*node.attribute(attribute.name.text()));
  for (std::size_t slot = 0; slot < node.inputs().size(); ++slot) {
    const Name name =
        call.inputs.emplace_back(node.has_input(slot) ? store.intern(fmt::format("in{}", slot)) : Name());
    if (name.empty()) continue;
    const Type type = Type::tensor(dtype_of(node, slot), node.input_type(slot).shape);
    graph.inputs.push_back(rewriter.make_declaration(name, type));
  }
  for (std::size_t slot = 0; slot < node.outputs().size(); ++slot) {
    const Name name = store.intern(fmt::format("out{}", slot));
    call.outputs.push_back(name);
    graph.outputs.push_back(rewriter.make_declaration(name, Type()));
  }
  graph.nodes = {call.build()};
  return graph;
}

AnalysisPtr after_passes(const AnalysisPtr& body, const std::string& passes, const Task& task) {
  Pipeline pipeline(body, backend(), task);
  if (const auto* refusal = pipeline.run_all(passes))
    throw NearMiss("in the body that defines it, {}", refusal->reason);
  return pipeline.result();
}

/// Bodies serve every dtype by casting their constants like an input. As Casts, those can be folded. And they
/// give Range lists of one number, which onnxruntime refuses once those are constants.
AnalysisPtr with_plain_operands(const AnalysisPtr& body, const Task& task) {
  WorkingModel working(body, task);
  Rewriter rewriter(working, backend());
  for_each_op(rewriter, {"CastLike"}, [](const Op& cast) {
    const DType to = dtype_of(cast, 1);
    become(cast, "Cast", {cast.input_name(0)}).set_integer("to", code_of(to));
  });
  for_each_op(rewriter, {"Range"}, [](const Op& range) {
    for (std::size_t slot = 0; slot < range.inputs().size(); ++slot) {
      if (range.input_type(slot).shape == Dims()) continue;
      const Name scalar = range.add("Squeeze", {range.input_name(slot)}).output();
      range.edit().inputs[slot] = scalar;
    }
  });
  Origins origins(rewriter.index());
  if (ModelPtr changed = rewriter.finish(origins)) working.advance(std::move(changed));
  return working.checked();
}

void expand_function_body(const Op& node) {
  // A body's constants are fractions, which a cast to an integer would cut off.
  if (node.is({"LeakyRelu", "Shrink"}) && !is_float(dtype_of(node, 0))) return;
  const ModelPtr call = calling_body(node, graph_of_node(node));
  if (!call) return;
  Rewriter& rewriter = node.rewriter();
  const Task& task = rewriter.task();
  AnalysisPtr body = std::make_shared<const Analysis>(call, AnalysisOptions(), nullptr, task);
  body = with_plain_operands(after_passes(body, "inline-functions", task), task);
  body = after_passes(
      body,
      fmt::format("lift-constants,fold-constants,eliminate-noops,eliminate-identity,eliminate-dead,"
                  "convert-opset:to={},fold-constants",
                  node.opset()),
      task);
  for (const Diagnostic& fault : body->diagnostics()) {
    if (fault.severity == Severity::error && fault.at.node)
      throw NearMiss("in the body that defines it, {}", fault.message);
  }

  const Node& origin = node.node();
  const Name stem = origin.name.empty() ? origin.outputs.front() : origin.name;
  Splice how{.new_name = [&](Name name) { return rewriter.fresh_name(fmt::format("{}_{}", stem, name)); },
             .adjust =
                 [&](NodeDraft& draft) {
                   draft.origins = {&origin};
                   draft.name = rewriter.fresh_name(fmt::format("{}_{}", stem, draft.op));
                   draft.details = {.doc = origin.details->doc, .metadata = origin.details->metadata};
                 }};
  for (std::size_t slot = 0; slot < node.inputs().size(); ++slot)
    how.names.emplace(rewriter.store().intern(fmt::format("in{}", slot)).id(), node.input_name(slot));
  splice(rewriter, node.id(), *RecordCopier(body->model(), rewriter).copy(&body->model().main),
         std::move(how));
}

}  // namespace

/// Not every body computes its op. Those of Softplus and ReduceLogSumExp overflow, Range's adds up rounding
/// errors, DynamicQuantizeLinear's divides by 0 on zeros, and the reductions' forget an attribute.
Expansion function_body_expansion() {
  return {{"AffineGrid",
           "BlackmanWindow",
           "CausalConvWithState",
           "Celu",
           "CenterCropPad",
           "Elu",
           "HammingWindow",
           "HannWindow",
           "HardSigmoid",
           "LeakyRelu",
           "LinearAttention",
           "LogSoftmax",
           "Mish",
           "NegativeLogLikelihoodLoss",
           "PRelu",
           "Relu",
           "Selu",
           "Shrink",
           "Softmax",
           "SoftmaxCrossEntropyLoss",
           "Softsign",
           "ThresholdedRelu"},
          expand_function_body};
}

}  // namespace graphlens::onnx::passes
