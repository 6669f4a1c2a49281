#include "core/diff/details.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/diff/keys.h"
#include "core/ir/description.h"
#include "core/support/hash.h"
#include "core/text/literals.h"

namespace graphlens::diff {
namespace {

Name name_at(std::span<const Name> names, std::size_t slot) {
  return slot < names.size() ? names[slot] : Name();
}

std::optional<std::string> spelled(Name name) {
  return name.empty() ? std::nullopt : std::optional(spell_name(name.text()));
}

std::string spelled(std::span<const Name> names) {
  std::string text;
  for (const Name name : names) text += (text.empty() ? "" : ", ") + spell_name(name.text());
  return text;
}

Keyed<const Attribute*> by_name(std::span<const Attribute> attributes) {
  Keyed<const Attribute*> items;
  for (const Attribute& attribute : attributes)
    items.emplace_back(hash_bytes(attribute.name.text()), &attribute);
  return items;
}

void add_input_details(const Sides& sides, const Matching& matching, NodeId old_node, NodeId new_node,
                       std::vector<Detail>& details) {
  const Index& before = sides.before.index();
  const Index& after = sides.after.index();
  const auto old_names = before[old_node].inputs;
  const auto new_names = after[new_node].inputs;
  for (std::size_t slot = 0; slot < std::max(old_names.size(), new_names.size()); ++slot) {
    const ValueId old_value = before.input(old_node, slot);
    const ValueId new_value = after.input(new_node, slot);
    const Name old_name = name_at(old_names, slot);
    const Name new_name = name_at(new_names, slot);
    if (!same_source(matching, old_value, old_name, new_value, new_name)) {
      details.push_back({"input", fmt::to_string(slot), spelled(old_name), spelled(new_name)});
      continue;
    }
    const Tensor* old_weight = old_value ? before[old_value].initializer : nullptr;
    const Tensor* new_weight = new_value ? after[new_value].initializer : nullptr;
    if (old_weight != nullptr && new_weight != nullptr && sides.differ(*old_weight, *new_weight)) {
      details.push_back(
          {"weight", fmt::to_string(slot), spell_tensor(*old_weight), spell_tensor(*new_weight)});
    }
  }
}

bool same_control_inputs(const Sides& sides, const Matching& matching, NodeId old_node, NodeId new_node) {
  std::vector<NodeId> old_inputs;
  for (const NodeId node : sides.before.index().control_inputs(old_node)) {
    old_inputs.push_back(matching.nodes.after(node));
  }
  std::vector<NodeId> new_inputs(std::from_range, sides.after.index().control_inputs(new_node));
  std::ranges::sort(old_inputs);
  std::ranges::sort(new_inputs);
  return old_inputs == new_inputs;
}

void add_port_details(std::string_view aspect, std::span<const Declaration> before,
                      std::span<const Declaration> after, std::vector<Detail>& details) {
  const auto spelled_at = [](std::span<const Declaration> ports, std::size_t slot) {
    const bool is_stated = slot < ports.size() && ports[slot].type.kind != TypeKind::unknown;
    return is_stated ? std::optional(spell_port(ports[slot])) : std::nullopt;
  };
  if (before.data() == after.data()) return;
  for (std::size_t slot = 0; slot < std::max(before.size(), after.size()); ++slot) {
    Detail detail{aspect, fmt::to_string(slot), spelled_at(before, slot), spelled_at(after, slot)};
    if (detail.before != detail.after) details.push_back(std::move(detail));
  }
}

/// Where the node runs. Its number and its offsets change with every other node's, and are left out.
void add_placement_details(const NodeDetails& before, const NodeDetails& after,
                           std::vector<Detail>& details) {
  const auto device = [](const NodeDetails& side) {
    return side.device.empty() ? std::nullopt : std::optional(spell_name(side.device));
  };
  if (before.device != after.device) details.push_back({"device", {}, device(before), device(after)});
  if (before.placement == nullptr || after.placement == nullptr ||
      before.placement->stream == after.placement->stream)
    return;
  details.push_back(
      {"stream", {}, fmt::to_string(before.placement->stream), fmt::to_string(after.placement->stream)});
}

template <class Visit>
void for_each_retyped_output(const Sides& sides, NodeId old_node, NodeId new_node, Visit visit) {
  const auto old_outputs = sides.before.index().outputs(old_node);
  const auto new_outputs = sides.after.index().outputs(new_node);
  for (std::size_t slot = 0; slot < std::min(old_outputs.size(), new_outputs.size()); ++slot) {
    const Type& before = sides.before.analysis().type(old_outputs[slot]);
    const Type& after = sides.after.analysis().type(new_outputs[slot]);
    if (sides.differ(before, after) && !sides.before.index()[old_outputs[slot]].name.empty() &&
        !sides.after.index()[new_outputs[slot]].name.empty()) {
      visit(slot, before, after);
    }
  }
}

}  // namespace

bool same_source(const Matching& matching, ValueId old_value, Name old_name, ValueId new_value,
                 Name new_name) {
  if (!old_value && !new_value) return old_name == new_name.text();
  return new_value && matching.values.after(old_value) == new_value;
}

std::vector<Detail> attribute_details(const Sides& sides, std::span<const Attribute> before,
                                      std::span<const Attribute> after) {
  const auto is_same = [&](const Attribute& a, const Attribute& b) {
    return a.name == b.name.text() && !sides.differ(a, b);
  };
  if (std::ranges::equal(before, after, is_same)) return {};

  std::vector<const Attribute*> partners(after.size());
  std::vector<bool> is_kept(before.size());
  for_each_equal_key(by_name(before), by_name(after), [&](const Attribute* a, const Attribute* b, bool) {
    partners[static_cast<std::size_t>(b - after.data())] = a;
    is_kept[static_cast<std::size_t>(a - before.data())] = true;
  });
  std::vector<Detail> details;
  for (std::size_t i = 0; i < after.size(); ++i) {
    if (partners[i] != nullptr && !sides.differ(*partners[i], after[i])) continue;
    details.push_back({"attribute", std::string(after[i].name.text()), std::nullopt, spell_value(after[i])});
    if (partners[i] != nullptr) details.back().before = spell_value(*partners[i]);
  }
  for (std::size_t i = 0; i < before.size(); ++i) {
    if (!is_kept[i])
      details.push_back({"attribute", std::string(before[i].name.text()), spell_value(before[i])});
  }
  return details;
}

std::vector<Detail> node_details(const Sides& sides, const Matching& matching, NodeId old_node,
                                 NodeId new_node) {
  const Node& before = sides.before.index()[old_node];
  const Node& after = sides.after.index()[new_node];
  std::vector<Detail> details = attribute_details(sides, before.attributes, after.attributes);
  if (!same_name(before.op, after.op))
    details.insert(details.begin(), {"op", {}, spelled(before.op), spelled(after.op)});
  add_input_details(sides, matching, old_node, new_node, details);
  for (std::size_t slot = 0; slot < std::max(before.outputs.size(), after.outputs.size()); ++slot) {
    const Name old_name = name_at(before.outputs, slot);
    const Name new_name = name_at(after.outputs, slot);
    if (old_name.empty() != new_name.empty()) {
      details.push_back({"output", fmt::to_string(slot), spelled(old_name), spelled(new_name)});
    }
  }
  const auto old_controls = before.details->control_inputs;
  const auto new_controls = after.details->control_inputs;
  if ((!old_controls.empty() || !new_controls.empty()) &&
      !same_control_inputs(sides, matching, old_node, new_node)) {
    details.push_back({"control-inputs", {}, spelled(old_controls), spelled(new_controls)});
  }
  add_port_details("input-port", before.details->input_ports, after.details->input_ports, details);
  add_port_details("output-port", before.details->output_ports, after.details->output_ports, details);
  add_placement_details(*before.details, *after.details, details);
  return details;
}

bool is_retyped(const Sides& sides, NodeId old_node, NodeId new_node) {
  bool found = false;
  for_each_retyped_output(sides, old_node, new_node,
                          [&](std::size_t, const Type&, const Type&) { found = true; });
  return found;
}

std::vector<Detail> type_details(const Sides& sides, NodeId old_node, NodeId new_node) {
  std::vector<Detail> details;
  for_each_retyped_output(
      sides, old_node, new_node, [&](std::size_t slot, const Type& before, const Type& after) {
        details.push_back({"type", fmt::to_string(slot), spell_type(before), spell_type(after)});
      });
  return details;
}

}  // namespace graphlens::diff
