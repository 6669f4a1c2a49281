#include "daemon/methods/entities.h"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <ranges>

#include "core/index/interface.h"
#include "core/index/labels.h"
#include "core/ir/description.h"
#include "core/ir/elements.h"
#include "core/ops/dialect.h"
#include "core/query/tensor_reading.h"
#include "core/query/weight.h"
#include "core/text/signature.h"
#include "daemon/methods/convert.h"
#include "daemon/methods/description.h"
#include "daemon/rpc/request.h"

namespace graphlens {
namespace {

constexpr std::size_t most_consumers = 1000;
constexpr std::int64_t default_values = 256;
constexpr std::int64_t most_values = 1'000'000;

Json plain_json(double real) { return real_json(real); }
Json plain_json(std::complex<double> number) {
  return {plain_json(number.real()), plain_json(number.imag())};
}
Json plain_json(const Dim& dim) { return dim_json(dim); }
Json plain_json(const Element& element);
template <class Plain>
Json plain_json(const Plain& plain) {
  return plain;
}
template <class Held>
Json plain_json(const std::optional<Held>& held) {
  return held ? plain_json(*held) : Json();
}
Json plain_json(const Element& element) {
  return std::visit([](const auto& held) { return plain_json(held); }, element);
}

template <class Items>
Json list_json(const Items& items) {
  Json list = Json::array();
  for (const auto& item : items) list.push_back(plain_json(item));
  return list;
}

Json tensor_type_json(const Tensor& tensor) {
  return {{"dtype", tensor.dtype == DType::unknown ? Json() : Json(name_of(tensor.dtype))},
          {"shape", list_json(tensor.dims)}};
}

/// Adds the elements if they are few and in memory.
void add_contents(const Model& model, const Tensor& tensor, Json& json) {
  const auto count = static_cast<std::size_t>(element_count(tensor.dims).value_or(-1));
  const bool is_at_hand = tensor.dtype == DType::string && tensor.sparse == nullptr
                              ? tensor.strings.size() == count
                              : has_readable_elements(tensor.dtype) && has_raw_data_in_memory(tensor);
  if (is_at_hand && count <= max_carried_elements) {
    json["contents"] = list_json(read_tensor(model, tensor, 0, count).values);
  }
}

Json attribute_json(const Index& index, NodeId node, const Attribute& attribute) {
  if (attribute.tensors().empty() && attribute.graphs().empty()) return attribute_value_json(attribute);
  Json items = Json::array();
  for (const Tensor* tensor : attribute.tensors()) {
    items.push_back(tensor_type_json(*tensor));
    add_contents(index.model(), *tensor, items.back());
  }
  for (const GraphId graph : index.subgraphs(node)) {
    if (index[graph].attribute == &attribute) items.push_back({{"graph", path_of(index, graph)}});
  }
  if (attribute.type.is_list) return items;
  return items.empty() ? Json() : std::move(items.front());
}

std::string_view kind_of(const ValueEntry& value) {
  if (value.kind == ValueKind::output) return "node";
  return value.kind == ValueKind::input ? "input" : "weight";
}

Json known_value_json(const Analysis& analysis, Name name, ValueId value) {
  const Fact& fact = analysis.fact(value);
  Json json = value_json(name, fact.type);
  json["name"] = name.text();
  if (!value) return json;
  if (const auto weight = Weight::of(analysis.index(), value)) {
    add_contents(analysis.model(), weight->tensor(), json);
  } else if (fact.reals) {
    json["contents"] = list_json(*fact.reals);
  } else if (fact.elements) {
    json["contents"] = list_json(*fact.elements);
  }
  return json;
}

Json port_json(const Analysis& analysis, NodeId node, Part part, std::size_t slot) {
  return text_or_null(port_name(analysis, node, part, slot));
}

void add_port_description(Json& json, const Analysis& analysis, NodeId node, Part part, std::size_t slot) {
  const NodeDetails& details = *analysis.index()[node].details;
  Declaration port = (part == Part::input ? details.input_ports : details.output_ports)[slot];
  if (port.description == nullptr) return;
  TensorDescription description = *port.description;
  description.kind = port_kind(analysis, node, part, slot);
  port.description = &description;
  add_description(json, port);
}

Json input_json(const Analysis& analysis, NodeId node, std::size_t slot) {
  const Index& index = analysis.index();
  const bool is_listed = slot < index[node].inputs.size();
  const Name name = is_listed ? index[node].inputs[slot] : Name();
  const ValueId value = is_listed ? index.inputs(node)[slot] : ValueId();
  Json json = known_value_json(analysis, name, value);
  if (const auto ports = index[node].details->input_ports; slot < ports.size()) {
    add_port_description(json, analysis, node, Part::input, slot);
    // The two ends of an edge each state a type, and need not agree.
    const Type stated = type_of(ports[slot].type);
    if (stated.kind != TypeKind::unknown && stated != analysis.type(value) &&
        analysis.given_shapes().empty()) {
      if (value) json["produced"] = type_json(analysis.type(value));
      json.erase("layout");
      json.update(type_json(stated));
    }
  }
  json["port"] = port_json(analysis, node, Part::input, slot);
  json["producer"] =
      value && index[value].producer ? Json(reference_to(index, index[value].producer)) : Json();
  if (value) {
    json["origin"] = kind_of(index[value]);
  } else {
    json["origin"] = name.empty() ? "absent" : "unresolved";
  }
  return json;
}

Json output_json(const Analysis& analysis, ValueId value) {
  const Index& index = analysis.index();
  const auto uses = index.uses(value);
  Json json = known_value_json(analysis, index[value].name, value);
  Json& consumers = json["consumers"] = Json::array();
  std::size_t count = 0;
  for (NodeId last; const Use use : uses) {
    if (use.node == std::exchange(last, use.node)) continue;
    if (count++ < most_consumers) consumers.push_back(reference_to(index, use.node));
  }
  json["consumerCount"] = count;
  json["isGraphOutput"] =
      index[value].reads > uses.size() || std::ranges::contains(outputs_of(index, index[value].graph), value);
  return json;
}

Json subgraphs_json(const Index& index, NodeId node) {
  Json subgraphs = Json::array();
  for (const GraphId graph : index.subgraphs(node)) {
    subgraphs.push_back({{"attribute", index[graph].attribute->name.text()},
                         {"graph", path_of(index, graph)},
                         {"nodes", index[graph].nodes.size()}});
  }
  return subgraphs;
}

Json node_json(const Analysis& analysis, NodeId id) {
  const Index& index = analysis.index();
  const Node& node = index[id];
  Json json = node_brief_json(index, id);
  json["kind"] = "node";
  Json& attributes = json["attributes"] = Json::object();
  for (const Attribute& attribute : node.attributes) {
    attributes.emplace(attribute.name.text(), attribute_json(index, id, attribute));
  }
  Json& inputs = json["inputs"] = Json::array();
  for (std::size_t slot = 0; slot < std::max(node.inputs.size(), node.details->input_ports.size()); ++slot)
    inputs.push_back(input_json(analysis, id, slot));
  Json& outputs = json["outputs"] = Json::array();
  for (std::size_t slot = 0; slot < node.outputs.size(); ++slot) {
    outputs.push_back(output_json(analysis, index.outputs(id)[slot]));
    outputs.back()["port"] = port_json(analysis, id, Part::output, slot);
    if (slot < node.details->output_ports.size())
      add_port_description(outputs.back(), analysis, id, Part::output, slot);
  }
  Json& control_inputs = json["controlInputs"] = Json::array();
  for (const Name name : node.details->control_inputs) control_inputs.push_back(name.text());
  Json& control_outputs = json["controlOutputs"] = Json::array();
  for (const NodeId waiting : index.control_outputs(id) | std::views::take(most_consumers))
    control_outputs.push_back(reference_to(index, waiting));
  add_placement(json, *node.details);

  if (node.has_subgraphs) {
    json["subgraphs"] = subgraphs_json(index, id);
    Json& captures = json["captures"] = Json::array();
    for (const ValueId value : index.captures(id)) captures.push_back(index[value].name.text());
  }
  if (const Function* callee = analysis.called_once(id))
    json["function"] = path_of(index, index.body_of(*callee));
  if (Json source = source_json(analysis.model(), node); !source.is_null())
    json["source"] = std::move(source);
  return json;
}

/// It reads like a node with no op and one output, so that clients need one code path.
Json source_value_json(const Analysis& analysis, ValueId value) {
  const ValueEntry& entry = analysis.index()[value];
  Json json = value_json(entry.name, analysis.type(value));
  json.update({{"kind", kind_of(entry)},
               {"nodeId", nullptr},
               {"op", nullptr},
               {"domain", ""},
               {"graph", path_of(analysis.index(), entry.graph)},
               {"attributes", Json::object()},
               {"inputs", Json::array()},
               {"outputs", Json::array({output_json(analysis, value)})},
               {"controlInputs", Json::array()}});
  return json;
}

/// A value's name comes first here, since it is data that is asked for.
Weight weight_named(Request& request) {
  const Index& index = request.analysis()->index();
  const std::string name = request.name("name");
  const ValueId value = name.empty() ? ValueId() : index.find_value(name);
  if (const auto weight = value ? Weight::of(index, value) : std::nullopt) return *weight;

  const Entity entity = find_entity(index, name);
  if (!entity) throw no_match("weight", name, index);
  if (!entity.node) throw RpcError(ErrorCode::no_match, fmt::format("'{}' is an input, not a weight", name));
  for (const ValueId output : index.outputs(entity.node)) {
    if (const auto weight = Weight::of(index, output)) return *weight;
  }
  if (index.role(entity.node) == NodeRole::input)
    throw RpcError(ErrorCode::no_match, fmt::format("'{}' is an input, not a weight", name));
  if (index.role(entity.node) == NodeRole::variable) {
    throw RpcError(
        ErrorCode::no_match,
        fmt::format("'{}' is a variable: its values are not in the graph, and checkpoints are not read",
                    name));
  }
  if (index.model().dialect->is_literal(index[entity.node])) {
    throw RpcError(ErrorCode::no_match, fmt::format("the file was written without the values of '{}'", name));
  }
  throw RpcError(ErrorCode::no_match, fmt::format("'{}' is not a weight: it is computed by {}", name,
                                                  describe(index[entity.node])));
}

Json statistics_json(const TensorStatistics& statistics) {
  return {{"min", plain_json(statistics.min)},   {"max", plain_json(statistics.max)},
          {"mean", plain_json(statistics.mean)}, {"std", plain_json(statistics.deviation)},
          {"zeros", statistics.zeros},           {"nans", statistics.nans},
          {"infinities", statistics.infinities}};
}

}  // namespace

Entity entity_named(Request& request, std::string_view field) {
  const Index& index = request.analysis()->index();
  const std::string name = request.name(field);
  const Entity entity = find_entity(index, name);
  if (!entity) throw no_match("node or value", name, index);
  return entity;
}

Json node_brief_json(const Index& index, NodeId node) {
  Json json = Json::object();
  json.emplace("name", name_json(index[node].name));
  json.emplace("nodeId", id_of(index, node));
  json.emplace("op", index[node].op.text());
  json.emplace("domain", index[node].domain.text());
  json.emplace("graph", path_of(index, index.graph_of(node)));
  return json;
}

Json entity_json(const Analysis& analysis, Entity entity) {
  return entity.node ? node_json(analysis, entity.node) : source_value_json(analysis, entity.value);
}

Json describe_node(Request& request) {
  return entity_json(*request.analysis(), entity_named(request, "name"));
}

Json tensor_json(const Request& request, const Index& index, const Weight& weight) {
  const auto offset = static_cast<std::uint64_t>(request.params().integer("offset").value_or(0));
  const auto limit =
      static_cast<std::uint64_t>(request.params().integer("limit", 0, most_values).value_or(default_values));
  Tensor tensor = weight.tensor();
  tensor.name = index[weight.value()].name;
  const TensorReading reading = read_tensor(index.model(), tensor, offset, limit, request.task());

  Json json = tensor_type_json(tensor);
  json.update({{"name", tensor.name.text()},
               {"graph", path_of(index, index[weight.value()].graph)},
               {"elements", weight.elements()},
               {"bytes", weight.bytes()},
               {"offset", offset},
               {"statistics", reading.statistics ? statistics_json(*reading.statistics) : Json()}});
  json["values"] = list_json(reading.values);
  if (tensor.place == DataPlace::external_file) json["externalFile"] = tensor.external->location.text();
  if (tensor.sparse != nullptr)
    json["storedElements"] = element_count(tensor.sparse->values->dims).value_or(0);
  return json;
}

Json describe_tensor(Request& request) {
  return tensor_json(request, request.analysis()->index(), weight_named(request));
}

}  // namespace graphlens
