#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "core/ir/port_name.h"
#include "frontends/ge/op_kinds.h"
#include "frontends/ge/port_attributes.h"
#include "frontends/ge/ports.h"
#include "frontends/ge/writer/encode_attribute.h"
#include "frontends/ge/writer/encoder.h"
#include "frontends/protobuf/file_walker.h"

namespace graphlens::ge {
namespace {

std::vector<std::string> edges_of(const Node& node) {
  std::vector<std::string> edges;
  for (const Name input : node.inputs) {
    const PortName port = split_port(input.text());
    edges.push_back(input.empty() ? "" : fmt::format("{}:{}", port.node, port.port));
  }
  for (const Name input : node.details->control_inputs) edges.push_back(fmt::format("{}:-1", input));
  return edges;
}

/// However they were spelt, and wherever the control edges stood.
bool has_edges_as_read(const proto::Patch& patch, const Node& node) {
  std::vector<std::string> inputs;
  std::vector<std::string_view> control_inputs;
  for (const std::string_view entry : patch.old_contents(op_field::input)) {
    if (const Edge edge = parse_edge(entry); edge.is_control) {
      control_inputs.push_back(edge.node);
    } else {
      inputs.push_back(output_name(edge.node, edge.port));
    }
  }
  return std::ranges::equal(inputs, node.inputs, {}, {}, &Name::text) &&
         std::ranges::equal(control_inputs, node.details->control_inputs, {}, {}, &Name::text);
}

void add_lists(proto::WireMessage& fields, const ListPair& pair, std::span<const std::string_view> keys,
               std::span<const std::int64_t> values) {
  if (keys.empty()) return;
  add_entry(fields, op_field::attr, pair.keys,
            encode_value({.type = {AttributeKind::string, true}, .values = keys}));
  add_entry(fields, op_field::attr, pair.values,
            encode_value({.type = {AttributeKind::integer, true}, .values = values}));
}

void add_port_names(proto::WireMessage& fields, std::span<const Declaration> ports, bool are_inputs) {
  std::vector<std::string_view> names;
  std::vector<std::int64_t> slots;
  std::vector<std::string_view> declared;
  std::vector<std::int64_t> kinds;
  std::vector<std::string_view> optional;
  for (std::int64_t slot = 0; slot < std::ssize(ports); ++slot) {
    const std::string_view name = ports[slot].name.text();
    if (name.empty()) continue;
    names.push_back(name);
    slots.push_back(slot);
    const TensorDescription& description = description_of(ports[slot]);
    const bool is_dynamic = description.kind == PortKind::variadic && !description.group.empty();
    const bool is_optional = are_inputs && description.kind == PortKind::optional;
    if (is_optional) optional.push_back(name);
    if (is_dynamic && !declared.empty() && description.group == declared.back()) continue;
    declared.push_back(is_dynamic ? description.group.text() : name);
    kinds.push_back((is_dynamic || is_optional ? 1 : 0) + (is_dynamic && are_inputs ? 1 : 0));
  }
  add_lists(fields, are_inputs ? input_slots : output_slots, names, slots);
  add_lists(fields, are_inputs ? input_kinds : output_kinds, declared, kinds);
  if (optional.empty()) return;
  add_entry(fields, op_field::attr, optional_inputs,
            encode_value({.type = {AttributeKind::string, true}, .values = std::span(optional)}));
}

bool has_ports_as_read(const proto::Patch& patch, const Node& node) {
  const auto same = [&](std::uint32_t number, std::span<const Declaration> ports) {
    return std::ranges::equal(patch.old_contents(number), ports, {}, {}, &Declaration::encoded);
  };
  return !node.encoded.empty() && same(op_field::input_desc, node.details->input_ports) &&
         same(op_field::output_desc, node.details->output_ports);
}

/// A list that was read may go on past the ports.
void set_offsets(proto::Patch& patch, const Node& node, std::uint32_t number,
                 std::span<const Declaration> ports, bool are_as_read) {
  std::vector<std::int64_t> offsets;
  for (const Declaration& port : ports) {
    if (const auto offset = description_of(port).offset) offsets.push_back(*offset);
  }
  std::vector<std::int64_t> old = integers_in(node.encoded, number);
  if (are_as_read && old.size() > ports.size()) old.resize(ports.size());
  if (old == offsets) return;
  proto::WireMessage& fields = patch.replace(number);
  for (const std::int64_t offset : offsets) fields.add_integer(number, offset);
}

void set_placement(proto::Patch& patch, const Node& node) {
  const Placement placement = node.details->placement != nullptr ? *node.details->placement : Placement();
  patch.set_integer(op_field::id, placement.id);
  patch.set_integer(op_field::stream_id, placement.stream);
  for (const auto& [number, part] : {std::pair(op_field::workspace, &ScratchMemory::offset),
                                     std::pair(op_field::workspace_bytes, &ScratchMemory::size)}) {
    proto::WireMessage& fields = patch.replace(number);
    for (const ScratchMemory& workspace : placement.workspaces) {
      if (const auto value = workspace.*part) fields.add_integer(number, *value);
    }
  }
}

void set_texts(proto::Patch& patch, std::uint32_t number, std::span<const std::string> texts) {
  proto::WireMessage& fields = patch.replace(number);
  for (const std::string& text : texts) fields.add_copy(number, text);
}

}  // namespace

proto::WireMessage Encoder::encode_op(const Node& node, bool pads_ports) {
  const NodeDetails& details = *node.details;
  proto::Patch patch(node.encoded);
  patch.set_text(op_field::name, node.name.text());
  patch.set_text(op_field::type, node.op.text());
  set_texts(patch, op_field::subgraph_name, name_subgraphs(node));
  set_placement(patch, node);

  const bool is_rewired = !has_edges_as_read(patch, node);
  if (is_rewired) {
    set_texts(patch, op_field::input, edges_of(node));
    for (const std::uint32_t stale :
         {op_field::input_name, op_field::src_name, op_field::src_index, op_field::is_input_const})
      patch.replace(stale);
  }

  const bool are_as_read = has_ports_as_read(patch, node);
  set_offsets(patch, node, op_field::input_i, details.input_ports, are_as_read);
  set_offsets(patch, node, op_field::output_i, details.output_ports, are_as_read);
  const auto set_descriptors = [&](std::uint32_t number, std::span<const Declaration> ports,
                                   std::span<const Name> values) {
    proto::WireMessage& fields = patch.replace(number);
    for (const Declaration& port : ports) fields.add_message(number, encode_descriptor(port));
    for (std::size_t slot = ports.size(); pads_ports && slot < values.size(); ++slot)
      fields.add_message(number, {});
  };
  // An unconnected input needs none, and a connected one past the others' is a fault, which is not to be
  // hidden.
  const bool states_inputs = are_as_read && !details.input_ports.empty();
  set_descriptors(op_field::input_desc, details.input_ports,
                  states_inputs ? std::span<const Name>() : node.inputs);
  set_descriptors(op_field::output_desc, details.output_ports, node.outputs);

  proto::WireMessage& attributes = patch.replace(op_field::attr);
  if (are_as_read) {
    for (const std::string_view entry : patch.old_contents(op_field::attr)) {
      const std::string_view key = proto::bytes_in(entry, entry_field::key);
      if (is_port_attribute(key) && !(is_rewired && key == reader_ranks))
        attributes.add_bytes(op_field::attr, entry);
    }
  } else {
    add_port_names(attributes, details.input_ports, true);
    add_port_names(attributes, details.output_ports, false);
  }
  add_op_attributes(attributes, node);
  return patch.finish();
}

void Encoder::add_op_attributes(proto::WireMessage& fields, const Node& node) {
  for (const Attribute& attribute : node.attributes) {
    const bool is_value =
        attribute.name == "value" && attribute.tensors().size() == 1 && is_constant_op(node.op.text());
    const Tensor* tensor = is_value ? attribute.tensors().front() : nullptr;
    const bool is_absent = tensor != nullptr && tensor->place == DataPlace::absent;
    // The reader made it up from the output's descriptor.
    if (is_absent && tensor->encoded.empty()) continue;
    const std::uint64_t size = tensor != nullptr && !is_absent ? raw_size(*tensor).value_or(0) : 0;
    if (!move_out_ || size <= proto::largest_inline_payload) {
      add_attributes(fields, op_field::attr, {&attribute, 1});
      continue;
    }
    add_entry(fields, op_field::attr, "value",
              encode_value(attribute, [&](std::size_t) { return encode_tensor(*tensor, false); }));
    proto::WireMessage location;
    location.add_copy(value_field::s, move_out_(*tensor));
    add_entry(fields, op_field::attr, "location", std::move(location));
    proto::WireMessage length;
    length.add_integer(value_field::i, static_cast<std::int64_t>(size));
    add_entry(fields, op_field::attr, "length", std::move(length));
  }
}

void Encoder::add_attributes(proto::WireMessage& message, std::uint32_t number,
                             std::span<const Attribute> attributes) {
  for (const Attribute& attribute : attributes) {
    if (attribute.type.kind == AttributeKind::graph) continue;
    proto::WireMessage value;
    if (!attribute.encoded.empty() && attribute.tensors().empty()) {
      value.append(attribute.encoded);
    } else {
      value = encode_value(attribute, [&](std::size_t position) {
        if (!attribute.tensors().empty()) return encode_tensor(*attribute.tensors()[position], true);
        if (!attribute.descriptions().empty()) return encode_descriptor(attribute.descriptions()[position]);
        proto::WireMessage group;
        group.add_bytes(group_field::name, attribute.groups()[position].name.text());
        add_attributes(group, group_field::attr, attribute.groups()[position].attributes);
        return group;
      });
    }
    add_entry(message, number, attribute.name.text(), std::move(value));
  }
}

}  // namespace graphlens::ge
