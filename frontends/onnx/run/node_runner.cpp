#include "frontends/onnx/run/node_runner.h"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_set>

#include "core/io/weights.h"
#include "core/support/parsing.h"
#include "frontends/onnx/writer/encoder.h"

namespace graphlens::onnx {
namespace {

/// Past this, weights are sent anew for each use, so that two large models fit where one would.
constexpr std::uint64_t most_kept_weight_bytes = std::uint64_t{256} << 20U;
/// Shapes may depend on a tensor up to this size, so a whole model keeps those as initializers.
constexpr std::uint64_t largest_embedded_weight = 1024;
/// One that every onnxruntime takes. The model's own is tried with the whole model.
constexpr std::int64_t single_node_ir_version = 8;
constexpr std::string_view port_prefix = "graphlens:";

bool is_dense(const Tensor& tensor) { return tensor.sparse == nullptr && tensor.dtype != DType::string; }

Values without_absent(std::span<const ValuePtr> values) {
  Values present(values.begin(), values.end());
  std::erase(present, nullptr);
  return present;
}

void replace_text(std::string& text, std::string_view from, std::string_view to) {
  for (std::size_t at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size()))
    text.replace(at, from.size(), to);
}

/// What follows the marker, if anything does; else all of it.
std::string_view past(std::string_view text, std::string_view marker) {
  const std::size_t at = text.rfind(marker);
  const std::string_view rest = at == std::string_view::npos ? "" : trimmed(text.substr(at + marker.size()));
  return rest.empty() ? text : rest;
}

/// onnxruntime puts "FILE:LINE SIGNATURE" before what it throws.
std::string_view without_source_place(std::string_view text) {
  const std::size_t file = std::min(text.find(".cc:"), text.find(".h:"));
  std::size_t at = file == std::string_view::npos ? file : text.find('(', file);
  if (at == std::string_view::npos || text.find("::", file) > at) return text;
  for (int depth = 0; at < text.size(); ++at) {
    if (text[at] == '(' || text[at] == '[') ++depth;
    if (text[at] == ')' || text[at] == ']') --depth;
    const std::string_view rest = text.substr(at);
    if (depth == 0 && rest.starts_with(' ') && !rest.starts_with(" const ") && !rest.starts_with(" [with "))
      return without_source_place(trimmed(rest));
  }
  return text;
}

}  // namespace

std::string plain_reason(std::string_view message, const Node* record) {
  std::string text(without_source_place(past(past(message, "Status Message:"), " was false.")));
  std::ranges::replace(text, '\n', ' ');
  if (record != nullptr) {
    for (const auto& [side, names] : {std::pair("input", record->inputs), {"output", record->outputs}}) {
      for (std::size_t slot = names.size(); slot-- > 0;)
        replace_text(text, fmt::format("{}{}{}", port_prefix, side, slot), names[slot].text());
    }
    replace_text(text, " node with name ''", "");
    replace_text(text, "Node () ", "");
  }
  return std::string(trimmed(text));
}

NodeRunner::NodeRunner(const Analysis& analysis, Runtime& runtime)
    : analysis_(&analysis), runtime_(&runtime), scratch_(analysis.model().fork()) {}

Values NodeRunner::compute(NodeId node, const Node& record, std::span<const ValuePtr> inputs) {
  std::string dtypes;
  for (const ValuePtr& input : inputs) dtypes += input ? static_cast<char>(input->dtype) : '\xff';
  SessionPtr& session = by_record_[{&record, dtypes}];
  if (!session) session = load(node, record, inputs);
  Values outputs = runtime_->run(*session, without_absent(inputs));
  for (std::size_t slot = 0; slot < record.outputs.size(); ++slot) {
    if (record.outputs[slot].empty())
      outputs.insert(outputs.begin() + static_cast<std::ptrdiff_t>(slot), nullptr);
  }
  return outputs;
}

ValuePtr NodeRunner::compute(NodeDraft draft, std::int64_t opset, std::span<const ValuePtr> inputs) {
  Graph& graph = scratch_.main = {};
  for (const ValuePtr& input : inputs) {
    draft.inputs.push_back(port_name("input", draft.inputs.size()));
    graph.inputs.push_back(declared(draft.inputs.back(), Type::tensor(input->dtype)));
  }
  draft.outputs = {port_name("output", 0)};
  graph.outputs = {declared(draft.output(), {})};
  graph.nodes = {draft.build()};
  scratch_.opsets = {{.version = opset}};
  scratch_.functions.clear();
  return runtime_->run(*load_scratch(), inputs).front();
}

ValuePtr NodeRunner::weight(const Tensor& tensor) {
  if (const auto kept = weights_.find(&tensor); kept != weights_.end()) return kept->second;
  ValuePtr value = upload(tensor);
  const std::uint64_t size = raw_size(tensor).value_or(0);
  if (size <= largest_embedded_weight || weight_bytes_ + size <= most_kept_weight_bytes) {
    weights_.emplace(&tensor, value);
    weight_bytes_ += size;
  }
  return value;
}

ValuePtr NodeRunner::upload(const Tensor& tensor) {
  if (!is_dense(tensor)) {
    NodeDraft literal(store());
    literal.set_op("Constant")
        .set({.name = store().intern(tensor.sparse != nullptr ? "sparse_value" : "value"),
              .type = {tensor.sparse != nullptr ? AttributeKind::sparse_tensor : AttributeKind::tensor},
              .values = store().copy(std::vector{resolved(&tensor)})});
    return compute(std::move(literal), 13, {});
  }
  if (!raw_size(tensor)) throw NodeRefusal(fmt::format("'{}' has no valid dtype and shape", tensor.name));
  return runtime_->put(tensor.dtype, tensor.dims,
                       [&](const auto& sink) { stream_weights(analysis_->model(), tensor, sink); });
}

const Tensor* NodeRunner::resolved(const Tensor* tensor) {
  if (tensor == nullptr || (tensor->sparse == nullptr && tensor->place != DataPlace::external_file))
    return tensor;
  Tensor copy = *tensor;
  if (tensor->sparse != nullptr) {
    copy.sparse =
        store().add(SparseData{resolved(tensor->sparse->values), resolved(tensor->sparse->indices)});
  } else {
    copy.bytes = store().copy_text(read_weights(analysis_->model(), *tensor));
    copy.place = DataPlace::memory;
    copy.external = nullptr;
    copy.encoded = {};
  }
  return store().add(copy);
}

Graph NodeRunner::resolved(Graph graph, Arguments arguments) {
  for (const Tensor*& tensor : graph.initializers) tensor = resolved(tensor);
  for (const Node*& node : graph.nodes) node = resolved(*node, arguments);
  return graph;
}

const Node* NodeRunner::resolved(const Node& node, Arguments arguments) {
  const bool has_external_data = !analysis_->model().external_files.empty();
  const auto may_change = [&](const Attribute& attribute) {
    const bool holds_graphs = !attribute.graphs().empty();
    return (arguments != nullptr && (holds_graphs || !attribute.reference.empty())) ||
           (has_external_data && (holds_graphs || !attribute.tensors().empty()));
  };
  if (std::ranges::none_of(node.attributes, may_change)) return &node;

  std::vector<Attribute> attributes;
  for (Attribute attribute : node.attributes) {
    if (arguments != nullptr && !attribute.reference.empty()) {
      const Attribute* given = find_attribute(*arguments, attribute.reference.text());
      if (given == nullptr || given->type.kind == AttributeKind::undefined) continue;
      const Name name = attribute.name;
      attribute = *given;
      attribute.name = name;
    }
    std::vector<const Tensor*> tensors;
    for (const Tensor* tensor : attribute.tensors()) tensors.push_back(resolved(tensor));
    std::vector<const Graph*> graphs;
    for (const Graph* graph : attribute.graphs()) graphs.push_back(store().add(resolved(*graph, arguments)));
    if (!tensors.empty()) attribute.values = store().copy(tensors);
    if (!graphs.empty()) attribute.values = store().copy(graphs);
    attributes.push_back(attribute);
  }
  Node copy = node;
  copy.attributes = store().copy(attributes);
  return store().add(copy);
}

const std::vector<Function>& NodeRunner::resolved_functions() {
  if (functions_) return *functions_;
  std::vector<Function> functions = analysis_->model().functions;
  for (Function& function : functions) {
    function.body = store().add(resolved(*function.body, nullptr));
    const std::span<const Attribute> defaults =
        resolved(*store().add(Node{.attributes = store().copy(function.parameters)}))->attributes;
    function.parameters.assign(defaults.begin(), defaults.end());
  }
  return functions_.emplace(std::move(functions));
}

const Declaration* NodeRunner::declared(Name name, const Type& type) {
  return store().add(Declaration{.name = name, .type = declare(store(), type)});
}

Name NodeRunner::port_name(std::string_view side, std::size_t slot) {
  return store().intern(fmt::format("{}{}{}", port_prefix, side, slot));
}

std::vector<OpsetImport> NodeRunner::opsets_at(NodeId node) const {
  const Index& index = analysis_->index();
  const Function* function = index[index.graph_of(node)].function;
  std::vector<OpsetImport> opsets;
  if (function != nullptr) opsets = function->opsets;
  for (const OpsetImport& opset : analysis_->model().opsets) {
    if (!std::ranges::contains(opsets, opset.domain, &OpsetImport::domain)) opsets.push_back(opset);
  }
  return opsets;
}

SessionPtr NodeRunner::load(NodeId node, const Node& record, std::span<const ValuePtr> inputs) {
  const Index& index = analysis_->index();
  Node copy{.op = record.op, .domain = record.domain, .attributes = resolved(record)->attributes};
  if (!record.details->overload.empty()) copy.details = record.details;
  Graph graph;
  std::vector<Name> names(record.inputs.size());
  for (std::size_t slot = 0; slot < inputs.size(); ++slot) {
    if (!inputs[slot]) continue;
    const bool is_capture = slot >= names.size();
    const ValueId value = is_capture ? index.captures(node)[slot - names.size()] : index.inputs(node)[slot];
    const Name name = is_capture ? index[value].name : (names[slot] = port_name("input", slot));
    // An optional that holds a tensor is that tensor to the runtime, and an empty sequence has no dtype.
    const Type& known = analysis_->type(value);
    const bool is_tensor = inputs[slot]->kind == TypeKind::tensor && known.kind != TypeKind::optional;
    graph.inputs.push_back(
        declared(name, is_tensor ? Type::tensor(inputs[slot]->dtype) : without_shapes(known)));
  }
  copy.inputs = store().copy(names);

  names.assign(record.outputs.size(), Name());
  for (std::size_t slot = 0; slot < names.size(); ++slot) {
    if (record.outputs[slot].empty()) continue;
    names[slot] = port_name("output", slot);
    // The runtime cannot infer the types of all its own ops.
    const Declaration* stated =
        record.domain.empty() ? nullptr : index[index.outputs(node)[slot]].declaration;
    graph.outputs.push_back(
        declared(names[slot], stated != nullptr ? without_shapes(type_of(stated->type)) : Type()));
  }
  copy.outputs = store().copy(names);
  graph.nodes = {store().add(copy)};

  const bool may_call = record.has_subgraphs || analysis_->callee(node) != nullptr;
  scratch_.functions = may_call ? resolved_functions() : std::vector<Function>();
  scratch_.main = std::move(graph);
  scratch_.opsets = opsets_at(node);
  try {
    return load_scratch();
  } catch (const RuntimeRefusal& refusal) {
    throw NodeRefusal(refusal.what());
  }
}

std::string NodeRunner::encoded_scratch() const {
  return flatten(encode_model(scratch_, [](const Tensor&) { return std::nullopt; }), scratch_.source.get());
}

SessionPtr NodeRunner::load_scratch() {
  scratch_.encoded = {};
  scratch_.ir_version = single_node_ir_version;
  scratch_.main.name = store().intern("node");
  const auto entry = by_bytes_.try_emplace(encoded_scratch()).first;
  if (entry->second) return entry->second;
  SessionSource source{.bytes = entry->first};
  for (const Declaration* input : scratch_.main.inputs) source.inputs.push_back(input->name.text());
  for (const Declaration* output : scratch_.main.outputs) source.outputs.push_back(output->name.text());
  return entry->second = runtime_->load(source);
}

void NodeRunner::run_whole(const InputValues* inputs) {
  const Model& model = analysis_->model();
  SessionSource source{.is_optimized = true};
  Values values;
  std::unordered_set<std::uint32_t> fed;
  if (inputs != nullptr) {
    for (const auto& [input, value] : *inputs) {
      source.inputs.push_back(analysis_->index()[input].name.text());
      fed.insert(analysis_->index()[input].name.id());
      values.push_back(value);
    }
  }

  // Large weights become inputs. So loading reads none, and running holds each once.
  Graph graph = model.main;
  std::unordered_set<std::uint32_t> listed;
  for (const Declaration* input : graph.inputs) listed.insert(input->name.id());
  graph.initializers.clear();
  for (const Tensor* tensor : model.main.initializers) {
    if (!is_dense(*tensor) || raw_size(*tensor).value_or(0) <= largest_embedded_weight) {
      graph.initializers.push_back(tensor);
      continue;
    }
    if (listed.insert(tensor->name.id()).second) {
      const Dims dims(tensor->dims.begin(), tensor->dims.end());
      graph.inputs.push_back(declared(tensor->name, Type::tensor(tensor->dtype, dims)));
    }
    if (inputs == nullptr || !fed.insert(tensor->name.id()).second) continue;
    source.inputs.push_back(tensor->name.text());
    values.push_back(weight(*tensor));
  }
  for (const Declaration* output : graph.outputs) source.outputs.push_back(output->name.text());

  scratch_.functions = resolved_functions();
  scratch_.main = resolved(std::move(graph), nullptr);
  scratch_.opsets = model.opsets;
  scratch_.ir_version = model.ir_version;
  const std::string bytes = encoded_scratch();
  source.bytes = bytes;
  const SessionPtr session = runtime_->load(source);
  if (inputs != nullptr) runtime_->run(*session, values);
}

}  // namespace graphlens::onnx
