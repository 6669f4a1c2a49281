#include "core/passes/node_draft.h"

#include <algorithm>
#include <utility>

#include "core/ir/port_name.h"

namespace graphlens {

NodeDraft::NodeDraft(Store& store, const Node& node)
    : name(node.name),
      op(node.op),
      domain(node.domain),
      inputs(node.inputs.begin(), node.inputs.end()),
      outputs(node.outputs.begin(), node.outputs.end()),
      attributes(node.attributes.begin(), node.attributes.end()),
      control_inputs(node.details->control_inputs.begin(), node.details->control_inputs.end()),
      details(*node.details),
      store_(&store),
      encoded_(node.encoded) {}

template <class T>
NodeDraft& NodeDraft::set_values(std::string_view attribute, AttributeType type, std::span<const T> values) {
  return set({.name = store_->intern(attribute), .type = type, .values = store_->copy(values)});
}

NodeDraft& NodeDraft::set_op(std::string_view new_op, std::string_view new_domain) {
  op = store_->intern(new_op);
  domain = store_->intern(new_domain);
  return *this;
}

NodeDraft& NodeDraft::set_integer(std::string_view attribute, std::int64_t value) {
  return set_values<std::int64_t>(attribute, {AttributeKind::integer}, {&value, 1});
}

NodeDraft& NodeDraft::set_integers(std::string_view attribute, std::span<const std::int64_t> values) {
  return set_values(attribute, {AttributeKind::integer, true}, values);
}

NodeDraft& NodeDraft::set_real(std::string_view attribute, float value) {
  return set_values<float>(attribute, {AttributeKind::real}, {&value, 1});
}

NodeDraft& NodeDraft::set_reals(std::string_view attribute, std::span<const float> values) {
  return set_values(attribute, {AttributeKind::real, true}, values);
}

NodeDraft& NodeDraft::set_string(std::string_view attribute, std::string_view value) {
  const std::string_view kept = store_->copy_text(value);
  return set_values<std::string_view>(attribute, {AttributeKind::string}, {&kept, 1});
}

NodeDraft& NodeDraft::set_tensor(std::string_view attribute, const Tensor& value) {
  const Tensor* kept = store_->add(value);
  return set_values<const Tensor*>(attribute, {AttributeKind::tensor}, {&kept, 1});
}

NodeDraft& NodeDraft::set_graph(std::string_view attribute, const Graph& value) {
  const Graph* graph = &value;
  return set_values<const Graph*>(attribute, {AttributeKind::graph}, {&graph, 1});
}

NodeDraft& NodeDraft::set_flag(std::string_view attribute, bool value) {
  const std::int64_t number = value ? 1 : 0;
  return set_values<std::int64_t>(attribute, {AttributeKind::boolean}, {&number, 1});
}

NodeDraft& NodeDraft::set_strings(std::string_view attribute, std::span<const std::string_view> values) {
  std::vector<std::string_view> kept;
  for (const std::string_view value : values) kept.push_back(store_->copy_text(value));
  return set_values<std::string_view>(attribute, {AttributeKind::string, true}, kept);
}

NodeDraft& NodeDraft::set_dtype(std::string_view attribute, DType value) {
  const std::int64_t number = std::to_underlying(value);
  return set_values<std::int64_t>(attribute, {AttributeKind::dtype}, {&number, 1});
}

NodeDraft& NodeDraft::set_dtypes(std::string_view attribute, std::span<const DType> values) {
  std::vector<std::int64_t> numbers;
  for (const DType value : values) numbers.push_back(std::to_underlying(value));
  return set_values<std::int64_t>(attribute, {AttributeKind::dtype, true}, numbers);
}

NodeDraft& NodeDraft::set_shape(std::string_view attribute, const DeclaredType& value) {
  const DeclaredType shape{.kind = TypeKind::tensor, .has_shape = value.has_shape, .dims = value.dims};
  return set_values<DeclaredType>(attribute, {AttributeKind::shape}, {&shape, 1});
}

NodeDraft& NodeDraft::set_description(std::string_view attribute, const Declaration& value) {
  return set_values<Declaration>(attribute, {AttributeKind::description}, {&value, 1});
}

NodeDraft& NodeDraft::set(const Attribute& attribute) {
  const auto found = std::ranges::find(attributes, attribute.name, &Attribute::name);
  if (found == attributes.end()) {
    attributes.push_back(attribute);
  } else {
    *found = attribute;
  }
  return *this;
}

NodeDraft& NodeDraft::erase(std::string_view attribute) {
  std::erase_if(attributes, [&](const Attribute& present) { return present.name == attribute; });
  return *this;
}

NodeDraft& NodeDraft::set_output_count(std::size_t count) {
  outputs.clear();
  for (std::size_t port = 0; port < count; ++port) outputs.push_back(output_name(*store_, name, port));
  return *this;
}

NodeDraft& NodeDraft::forget_encoding() {
  encoded_ = {};
  return *this;
}

NodeDraft& NodeDraft::from(const Node& origin) {
  origins.push_back(&origin);
  return *this;
}

const Node* NodeDraft::build() const {
  NodeDetails kept = details;
  kept.control_inputs = store_->copy(control_inputs);
  kept.input_after_control.reset();
  return store_->add(Node{.name = name,
                          .op = op,
                          .domain = domain,
                          .inputs = store_->copy(inputs),
                          .outputs = store_->copy(outputs),
                          .attributes = store_->copy(attributes),
                          .details = kept.empty() ? &no_details : store_->add(kept),
                          .encoded = encoded_});
}

}  // namespace graphlens
