#include "frontends/targets/ascend/ge_nodes.h"

#include <algorithm>
#include <unordered_set>
#include <utility>

#include "frontends/ge/dialect.h"
#include "frontends/ge/ports.h"

namespace graphlens::ascend {

bool is_ge(const Model& model) { return model.dialect == &ge::dialect(); }

std::string_view text_of(const Attribute* attribute) {
  return attribute != nullptr && attribute->strings().size() == 1 ? attribute->strings().front() : "";
}

std::string_view op_of(const Node& node) {
  const std::string_view wrapped = node.op == "FrameworkOp" ? text_of(node.attribute("original_type")) : "";
  return wrapped.empty() ? node.op.text() : wrapped;
}

void set_ge_op(const Model& model, NodeDraft& draft, std::string_view op) {
  draft.set_op(op, is_ge(model) ? "" : ge_domain);
}

NodeDraft& add_ge_node(Rewriter& rewriter, NodeId place, std::string_view op, std::string_view name,
                       std::vector<Name> inputs) {
  return add_ge_node(rewriter, place, op, rewriter.fresh_name(name), std::move(inputs));
}

NodeDraft& add_ge_node(Rewriter& rewriter, NodeId place, std::string_view op, Name name,
                       std::vector<Name> inputs) {
  NodeDraft& draft = rewriter.insert_before(place, "new", std::move(inputs));
  draft.name = name;
  draft.outputs.clear();
  set_ge_op(rewriter.model(), draft, op);
  return draft;
}

void state_ge_types(const Model& model, NodeDraft& draft, std::span<const Type> inputs,
                    std::span<const Type> outputs) {
  draft.set_output_count(outputs.size());
  if (is_ge(model)) {
    ge::set_ports(draft, inputs, outputs);
    sort_attributes(draft);
    return;
  }
  std::vector<Declaration> ports;
  std::vector<DType> dtypes;
  for (const Type& type : outputs) {
    // A GraphDef, too, has no symbols for sizes.
    const DeclaredType stated = ge::make_port(draft.store(), type).type;
    ports.push_back({.type = {.kind = TypeKind::tensor, .has_shape = stated.has_shape, .dims = stated.dims}});
    dtypes.push_back(type.dtype);
  }
  draft.details.output_ports = draft.store().copy(ports);
  sort_attributes(draft.set_dtypes(output_types_attribute, dtypes));
}

std::vector<Type> input_types(const Analysis& analysis, NodeId node) {
  std::vector<Type> types;
  for (const ValueId value : analysis.index().inputs(node)) types.push_back(analysis.type(value));
  return types;
}

std::vector<Type> output_types(const Analysis& analysis, NodeId node) {
  std::vector<Type> types;
  for (const ValueId value : analysis.index().outputs(node)) types.push_back(analysis.type(value));
  return types;
}

void sort_attributes(NodeDraft& draft) {
  // Subgraphs come last, in the order of their roles.
  std::ranges::stable_sort(draft.attributes, {}, [](const Attribute& attribute) {
    const bool is_subgraph = attribute.type.kind == AttributeKind::graph;
    return std::pair(is_subgraph, is_subgraph ? std::string_view() : attribute.name.text());
  });
}

void drop_repeats(std::vector<Name>& names) {
  if (names.size() < 2) return;
  std::unordered_set<std::uint32_t> seen;
  std::erase_if(names, [&](Name name) { return !seen.insert(name.id()).second; });
}

}  // namespace graphlens::ascend
