#include "frontends/tensorflow/reader/output_table.h"

#include <utility>

#include "frontends/tensorflow/reader/fields.h"

namespace graphlens::tensorflow {

void OutputTable::add_function(std::string_view signature) {
  const auto attribute = [&](std::string_view name, AttributeType type) -> const AttrDef* {
    return name.empty() ? nullptr : &attributes_.emplace_back(AttrDef{name, type, true});
  };
  std::vector<ArgDef> ports;
  for (const std::string_view port : all_in(signature, op_def_field::output)) {
    ports.push_back({
        .name = bytes_in(port, arg_def_field::name),
        .type_attribute =
            attribute(bytes_in(port, arg_def_field::type_list_attr), {AttributeKind::dtype, true}),
        .number_attribute = attribute(bytes_in(port, arg_def_field::number_attr), {AttributeKind::integer}),
    });
  }
  functions_.try_emplace(bytes_in(signature, op_def_field::name), std::move(ports));
}

const OpDef* OutputTable::registered(Name op) {
  const auto [entry, is_new] = registered_.try_emplace(op.id());
  if (is_new) entry->second = find_op_def(op.text());
  return entry->second;
}

const std::vector<ArgDef>* OutputTable::ports_of(const Node& node) {
  if (!node.domain.empty()) return nullptr;
  if (const OpDef* def = registered(node.op)) return &def->outputs;
  const auto function = functions_.find(node.op.text());
  return function != functions_.end() ? &function->second : nullptr;
}

std::optional<std::size_t> OutputTable::count(const Node& node, std::span<const Attribute> attributes) {
  if (!node.domain.empty()) return count_of_registered(node, attributes);
  const std::vector<ArgDef>* ports = ports_of(node);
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
