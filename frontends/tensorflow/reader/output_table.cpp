#include "frontends/tensorflow/reader/output_table.h"

#include <utility>

#include "frontends/tensorflow/reader/fields.h"

namespace graphlens::tensorflow {

void OutputTable::add_function(std::string_view signature) {
  std::vector<Port> ports;
  for (const std::string_view stated : all_in(signature, op_def_field::output)) {
    Port& port = ports.emplace_back(std::string(bytes_in(stated, arg_def_field::name)));
    port.count_attribute = bytes_in(stated, arg_def_field::number_attr);
    port.is_homogeneous = !port.count_attribute.empty();
    if (!port.is_homogeneous) port.count_attribute = bytes_in(stated, arg_def_field::type_list_attr);
    if (!port.count_attribute.empty()) port.kind = PortKind::variadic;
  }
  functions_.try_emplace(bytes_in(signature, op_def_field::name), std::move(ports));
}

const OpDef* OutputTable::registered(Name op) {
  const auto [entry, is_new] = registered_.try_emplace(op.id());
  if (is_new) entry->second = find_op_def(op.text());
  return entry->second;
}

const std::vector<Port>* OutputTable::ports_of(const Node& node) {
  if (!node.domain.empty()) return nullptr;
  if (const OpDef* def = registered(node.op)) return &def->outputs;
  const auto function = functions_.find(node.op.text());
  return function != functions_.end() ? &function->second : nullptr;
}

std::optional<std::size_t> OutputTable::count(const Node& node, std::span<const Attribute> attributes) {
  if (!node.domain.empty()) return count_of_registered(node, attributes);
  const std::vector<Port>* ports = ports_of(node);
  return ports != nullptr ? tensor_count(*ports, attributes) : std::nullopt;
}

std::optional<std::size_t> OutputTable::count_of_registered(const Node& node,
                                                            std::span<const Attribute> attributes) {
  if (!node.domain.empty()) {
    // An op that a pass brought in from another format states its outputs' dtypes.
    const Attribute* dtypes = find_attribute(attributes, "_output_types");
    return dtypes != nullptr ? std::optional(dtypes->integers().size()) : std::nullopt;
  }
  const OpDef* def = registered(node.op);
  return def != nullptr ? tensor_count(def->outputs, attributes) : std::nullopt;
}

}  // namespace graphlens::tensorflow
