#include "frontends/onnx/training.h"

#include <string>
#include <unordered_set>

#include "frontends/onnx/reader/fields.h"

namespace graphlens::onnx {
namespace {

/// The messages on the way from a model to those names.
enum class Message : std::uint8_t { other, name, training, graph, node, attribute, named, tensor };

Message message_in(Message parent, std::uint32_t field) {
  using enum Message;
  switch (parent) {
    // Two graphs, then two lists of bindings, whose keys are initializers.
    case training: return field <= 2 ? graph : field <= 4 ? named : other;
    case graph:
      if (field == graph_field::node) return node;
      if (field == graph_field::initializer) return tensor;
      return field == graph_field::input || field == graph_field::output ? named : other;
    case node:
      if (field == node_field::attribute) return attribute;
      return field == node_field::input || field == node_field::output ? name : other;
    case attribute: return field == attribute_field::g || field == attribute_field::graphs ? graph : other;
    case named: return field == value_info_field::name ? name : other;
    case tensor: return field == tensor_field::name ? name : other;
    default: return other;
  }
}

}  // namespace

std::vector<std::string_view> names_in_training(const Model& model) {
  std::vector<std::pair<Message, std::string_view>> pending;
  for (const Field& field : Fields(model.encoded)) {
    if (field.tag == bytes_tag(model_field::training_info))
      pending.emplace_back(Message::training, field.content);
  }
  std::vector<std::string_view> names(pending.size());
  while (!pending.empty()) {
    auto [message, rest] = pending.back();
    pending.pop_back();
    try {
      for (const Field& field : Fields(rest)) {
        const Message inner = message_in(message, field.number());
        if (inner == Message::name) {
          names.push_back(field.content);
        } else if (inner != Message::other) {
          pending.emplace_back(inner, field.content);
        }
      }
    } catch (const Malformed&) {
      continue;  // No trainer can read the rest of it either.
    }
  }
  return names;
}

void drop_training(Model& model) {
  std::string kept;
  for (const Field& field : Fields(model.encoded)) {
    if (field.tag != bytes_tag(model_field::training_info)) kept += field.whole;
  }
  model.encoded = model.store.copy_text(kept);
}

void spare_what_training_needs(const Analysis& analysis, std::vector<Diagnostic>& found) {
  const std::vector<std::string_view> listed = names_in_training(analysis.model());
  if (listed.empty()) return;
  const std::unordered_set<std::string_view> names(listed.begin(), listed.end());
  const Index& index = analysis.index();
  IdVector<NodeId, bool> is_needed(index.nodes().size());
  std::vector<NodeId> pending;
  for (const ValueId value : index[main_graph].values) {
    if (index[value].producer && names.contains(index[value].name.text()))
      pending.push_back(index[value].producer);
  }
  while (!pending.empty()) {
    const NodeId node = pending.back();
    pending.pop_back();
    if (is_needed[node]) continue;
    is_needed[node] = true;
    index.for_each_dependency(node, [&](NodeId before) { pending.push_back(before); });
  }
  std::erase_if(found, [&](const Diagnostic& fault) {
    if (fault.code == Code::dead_node) return static_cast<bool>(is_needed[fault.at.node]);
    const bool is_unused = fault.code == Code::unused_initializer || fault.code == Code::unused_input;
    return fault.code == Code::constant_node || fault.code == Code::unused_function ||
           fault.code == Code::unused_opset || (is_unused && names.contains(fault.at.value.text()));
  });
}

}  // namespace graphlens::onnx
