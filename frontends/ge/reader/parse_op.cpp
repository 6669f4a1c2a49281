#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <unordered_map>

#include "core/ir/port_name.h"
#include "frontends/ge/op_kinds.h"
#include "frontends/ge/ops/catalogue.h"
#include "frontends/ge/port_attributes.h"
#include "frontends/ge/ports.h"
#include "frontends/ge/reader/record_parser.h"

namespace graphlens::ge {
namespace {

/// Lists of unequal length are ignored, as GE ignores them.
template <class Visit>
void for_each_pair(std::span<const Attribute> attributes, const ListPair& pair, Visit visit) {
  const Attribute* keys = find_attribute(attributes, pair.keys);
  const Attribute* values = find_attribute(attributes, pair.values);
  if (keys == nullptr || values == nullptr || keys->strings().size() != values->integers().size()) return;
  for (std::size_t at = 0; at < keys->strings().size(); ++at)
    visit(keys->strings()[at], values->integers()[at]);
}

/// What an op's own attributes say of the kinds of its ports, by name.
using PortKinds = std::unordered_map<std::string_view, PortKind>;

PortKinds kinds_of_ports(std::span<const Attribute> attributes, bool of_inputs) {
  PortKinds kinds;
  for_each_pair(attributes, of_inputs ? input_kinds : output_kinds,
                [&](std::string_view name, std::int64_t kind) {
                  if (kind != 0)
                    kinds[name] = of_inputs && kind == 1 ? PortKind::optional : PortKind::variadic;
                });
  const std::string_view prefix = of_inputs ? "__dynamic_input_" : "__dynamic_output_";
  constexpr std::string_view suffix = "_cnt";
  for (const Attribute& attribute : attributes) {
    const std::string_view name = attribute.name.text();
    if (name.starts_with(prefix) && name.substr(prefix.size()).ends_with(suffix))
      kinds[name.substr(prefix.size(), name.size() - prefix.size() - suffix.size())] = PortKind::variadic;
    if (!of_inputs || name != optional_inputs) continue;
    for (const std::string_view port : attribute.strings()) kinds[port] = PortKind::optional;
  }
  return kinds;
}

std::vector<std::int64_t> attached_streams(std::span<const Attribute> attributes) {
  std::vector<std::int64_t> streams;
  const auto add = [&](const Attribute* id) {
    if (id != nullptr && id->integers().size() == 1 && id->integers().front() != -1)
      streams.push_back(id->integers().front());
  };
  if (const Attribute* list = find_attribute(attributes, "_attached_stream_info_list")) {
    for (const AttributeGroup& group : list->groups())
      add(find_attribute(group.attributes, "_attached_resource_id"));
  } else {
    add(find_attribute(attributes, "_attached_stream_id"));
  }
  return streams;
}

/// Gathers the fields that say where an op runs.
struct PlacementFields {
  Placement placement;
  bool is_stated = false;
  std::vector<std::int64_t> offsets;
  std::vector<std::int64_t> sizes;

  void add(const proto::Field& field) {
    switch (field.number()) {
      case op_field::has_out_attr: break;
      case op_field::id: placement.id = field.integer(); break;
      case op_field::stream_id: placement.stream = field.integer(); break;
      case op_field::workspace:
        proto::for_each_varint(field, [&](std::int64_t offset) { offsets.push_back(offset); });
        break;
      case op_field::workspace_bytes:
        proto::for_each_varint(field, [&](std::int64_t size) { sizes.push_back(size); });
        break;
      default: return;
    }
    is_stated = true;
  }

  const Placement* keep(Store& store, std::span<const Attribute> attributes) {
    placement.attached_streams = store.copy(attached_streams(attributes));
    std::vector<ScratchMemory> workspaces(std::max(offsets.size(), sizes.size()));
    for (std::size_t at = 0; at < offsets.size(); ++at) workspaces[at].offset = offsets[at];
    for (std::size_t at = 0; at < sizes.size(); ++at) workspaces[at].size = sizes[at];
    placement.workspaces = store.copy(workspaces);
    return is_stated || !placement.attached_streams.empty() ? store.add(placement) : nullptr;
  }
};

}  // namespace

Edge parse_edge(std::string_view text) {
  const std::size_t colon = text.rfind(':');
  if (colon == std::string_view::npos) return {};
  if (text.substr(colon).starts_with(":-")) return {.node = text.substr(0, colon), .is_control = true};
  const PortName name = split_port(text);
  return {name.node, name.port};
}

/// The inputs or the outputs of the op that is being read.
struct RecordParser::Ports {
  std::vector<Declaration> ports;
  std::vector<TensorDescription> descriptions;
  std::vector<std::int64_t> offsets;

  void add(RecordParser& parser, std::string_view bytes) {
    ports.push_back(parser.parse_descriptor(bytes, descriptions.emplace_back()));
  }

  void take_names(Store& store, std::span<const Attribute> attributes, const ListPair& slots) {
    for_each_pair(attributes, slots, [&](std::string_view name, std::int64_t slot) {
      if (slot >= 0 && slot < std::ssize(ports)) ports[slot].name = store.intern(name);
    });
  }

  void take_kinds(Store& store, const PortKinds& kinds) {
    for (std::size_t slot = 0; slot < ports.size() && !kinds.empty(); ++slot) {
      const std::string_view name = ports[slot].name.text();
      // A dynamic port's own name may end in a digit too.
      const std::size_t stem = name.find_last_not_of("0123456789") + 1;
      for (const std::size_t length : {name.size(), stem, stem + 1}) {
        const auto found = kinds.find(name.substr(0, length));
        if (found == kinds.end() || (found->second == PortKind::optional && length < name.size())) continue;
        descriptions[slot].kind = found->second;
        if (found->second == PortKind::variadic) descriptions[slot].group = store.intern(found->first);
        break;
      }
    }
  }
};

std::span<const Declaration> RecordParser::keep(Ports& ports) {
  auto offset = ports.offsets.begin();
  for (std::size_t slot = 0; slot < ports.ports.size(); ++slot) {
    // An unset port has an offset only in a list that has one for each port.
    const bool has_offset = !is_unset(ports.ports[slot]) || ports.offsets.size() >= ports.ports.size();
    if (has_offset && offset != ports.offsets.end()) ports.descriptions[slot].offset = *offset++;
    ports.ports[slot].description = store_.add(ports.descriptions[slot]);
  }
  return store_.copy(ports.ports);
}

/// A constant's data may lie in a file of its own, and a dump leaves out the whole attribute.
void RecordParser::locate_value(std::vector<Attribute>& attributes, std::span<const Declaration> outputs) {
  const auto holder =
      std::ranges::find_if(attributes, [](const Attribute& a) { return a.tensors().size() == 1; });
  if (holder == attributes.end()) {
    if (outputs.size() != 1 || find_attribute(attributes, "value") != nullptr) return;
    const Type type = type_of(outputs.front().type);
    const auto dims = type.shape ? numbers_of(*type.shape) : std::nullopt;
    if (!dims || type.dtype == DType::unknown) return;
    const Tensor* tensor =
        store_.add(Tensor{.dims = store_.copy(*dims), .dtype = type.dtype, .place = DataPlace::absent});
    const auto next =
        std::ranges::find_if(attributes, [](const Attribute& a) { return a.name.text() > "value"; });
    attributes.insert(next, {.name = store_.intern("value"),
                             .type = {AttributeKind::tensor},
                             .values = store_.copy(std::array{tensor})});
    return;
  }

  const Attribute* location = find_attribute(attributes, "location");
  const Attribute* length = find_attribute(attributes, "length");
  Tensor tensor = *holder->tensors().front();
  if (location == nullptr || length == nullptr || location->strings().size() != 1 ||
      length->integers().size() != 1 || tensor.place != DataPlace::absent || !raw_size(tensor))
    return;
  tensor.place = DataPlace::external_file;
  tensor.external =
      store_.add(ExternalData{.location = store_.intern(location->strings().front()),
                              .length = static_cast<std::uint64_t>(length->integers().front())});
  holder->values = store_.copy(std::array{store_.add(tensor)});
  std::erase_if(attributes, [](const Attribute& a) { return a.name == "location" || a.name == "length"; });
}

const Node* RecordParser::parse_op(std::string_view bytes) {
  Node node{.encoded = bytes};
  std::vector<Attribute> attributes = parse_attributes(bytes, op_field::attr);
  std::vector<Name> inputs;
  std::vector<Name> control_inputs;
  std::vector<Name> subgraph_names;
  Ports in;
  Ports out;
  PlacementFields placement;
  for (const proto::Field& field : proto::Fields(bytes)) {
    switch (field.tag) {
      case proto::bytes_tag(op_field::name): node.name = store_.intern_stored(field.content); break;
      case proto::bytes_tag(op_field::type): node.op = store_.intern(field.content); break;
      case proto::bytes_tag(op_field::input_desc): in.add(*this, field.content); break;
      case proto::bytes_tag(op_field::output_desc): out.add(*this, field.content); break;
      case proto::bytes_tag(op_field::subgraph_name):
        subgraph_names.push_back(store_.intern(field.content));
        break;
      case proto::bytes_tag(op_field::input):
        if (const Edge edge = parse_edge(field.content); edge.is_control) {
          control_inputs.push_back(store_.intern(edge.node));
        } else {
          inputs.push_back(output_name(store_, store_.intern(edge.node), edge.port));
        }
        break;
      default:
        placement.add(field);
        if (field.number() != op_field::input_i && field.number() != op_field::output_i) break;
        Ports& side = field.number() == op_field::input_i ? in : out;
        proto::for_each_varint(field, [&](std::int64_t offset) { side.offsets.push_back(offset); });
    }
  }

  in.take_names(store_, attributes, older_input_slots);
  in.take_names(store_, attributes, input_slots);
  out.take_names(store_, attributes, output_slots);
  if (const OpSchema* schema = find_schema(node.op.text())) {
    name_ports(store_, schema->inputs, attributes, in.ports, in.descriptions);
    name_ports(store_, schema->outputs, attributes, out.ports, out.descriptions);
  }
  in.take_kinds(store_, kinds_of_ports(attributes, true));
  out.take_kinds(store_, kinds_of_ports(attributes, false));
  std::erase_if(attributes,
                [](const Attribute& attribute) { return is_port_attribute(attribute.name.text()); });
  if (is_constant_op(node.op.text())) locate_value(attributes, out.ports);

  std::vector<Name> outputs;
  outputs.reserve(out.ports.size());
  for (std::size_t slot = 0; slot < out.ports.size(); ++slot)
    outputs.push_back(output_name(store_, node.name, slot));
  node.inputs = store_.copy(inputs);
  node.outputs = store_.copy(outputs);
  node.attributes = store_.copy(attributes);
  node.details = store_.add(NodeDetails{.control_inputs = store_.copy(control_inputs),
                                        .input_ports = keep(in),
                                        .output_ports = keep(out),
                                        .placement = placement.keep(store_, attributes),
                                        .subgraph_names = store_.copy(subgraph_names)});
  return store_.add(node);
}

}  // namespace graphlens::ge
