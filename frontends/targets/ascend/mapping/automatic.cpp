#include "frontends/targets/ascend/mapping/automatic.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "frontends/ge/ops/catalogue.h"
#include "frontends/targets/ascend/ge_nodes.h"

namespace graphlens::ascend {
namespace {

constexpr std::size_t deepest_function_attribute = 30;
/// Those of TensorFlow's that GE has.
constexpr auto shared_layouts =
    std::to_array<std::string_view>({"NHWC", "NCHW", "NDHWC", "NCDHW", "HWCN", "DHWCN"});

/// GE writes an unknown rank as it does one axis of unknown size.
std::vector<std::int64_t> sizes_of(const DeclaredType& shape) {
  if (!shape.has_shape) return {-1};
  std::vector<std::int64_t> sizes;
  for (const DeclaredDim& dim : shape.dims) sizes.push_back(dim.size.value_or(-1));
  return sizes;
}

void add_mapped(const Op& op, NodeDraft& holder, const Attribute& attribute, std::size_t depth);

std::span<const AttributeGroup> mapped_groups(const Op& op, const Attribute& attribute, std::size_t depth) {
  if (depth >= deepest_function_attribute) {
    refuse(op, hazard::nested_functions,
           fmt::format("has functions nested over {} deep in an attribute, which GE refuses",
                       deepest_function_attribute));
  }
  Store& store = op.rewriter().store();
  std::vector<AttributeGroup> groups;
  for (const AttributeGroup& function : attribute.groups()) {
    NodeDraft inner(store);
    for (const Attribute& passed : function.attributes) add_mapped(op, inner, passed, depth + 1);
    groups.push_back({function.name, store.copy(inner.attributes)});
  }
  return store.copy(groups);
}

void add_mapped(const Op& op, NodeDraft& holder, const Attribute& attribute, std::size_t depth) {
  if (attribute.size() == 0) return;
  Store& store = holder.store();
  Attribute mapped{.name = attribute.name, .type = attribute.type, .values = attribute.values};
  if (attribute.type.kind == AttributeKind::shape) {
    std::vector<std::span<const std::int64_t>> shapes;
    for (const DeclaredType& shape : attribute.types()) shapes.push_back(store.copy(sizes_of(shape)));
    mapped.type = {attribute.type.is_list ? AttributeKind::integer_list : AttributeKind::integer, true};
    mapped.values = attribute.type.is_list ? Attribute::Values(store.copy(shapes)) : shapes.front();
  } else if (attribute.type.kind == AttributeKind::function) {
    mapped.type.kind = AttributeKind::group;
    mapped.values = mapped_groups(op, attribute, depth);
  } else if (attribute.type.kind == AttributeKind::tensor) {
    std::vector<const Tensor*> tensors;
    for (const Tensor* tensor : attribute.tensors()) {
      Tensor copy = *tensor;
      copy.encoded = {};
      tensors.push_back(store.add(copy));
    }
    mapped.values = store.copy(tensors);
  }
  holder.attributes.push_back(mapped);
}

}  // namespace

void map_attributes(const Op& op, GeDraft& draft, std::span<const SubgraphRole> subgraphs) {
  for (const Attribute& attribute : op.attributes()) {
    const bool is_noted_port = attribute.name == "input_tensor_desc" ||
                               attribute.name == "output_tensor_desc" ||
                               (attribute.name == output_types_attribute && op.node().domain == ge_domain);
    if (!is_noted_port && !std::ranges::contains(subgraphs, attribute.name.text(), &SubgraphRole::name))
      add_mapped(op, draft, attribute, 0);
  }
  // A graph may have been stripped of TensorFlow's defaults, and GE's need not be the same.
  const OpSchema* schema = ge::find_schema(draft.op.text());
  if (schema == nullptr) return;
  for (const AttributeSchema& declared : schema->attributes) {
    const Attribute* fallback =
        op.attribute(declared.name) == nullptr ? value_or_default(op, declared.name) : nullptr;
    if (fallback == nullptr) continue;
    Attribute named = *fallback;
    named.name = draft.store().intern(declared.name);
    add_mapped(op, draft, named, 0);
  }
}

void map_layouts(const Op& op, GeDraft& draft) {
  const auto lay_out = [&](std::vector<Type>& ports, std::string_view own_attribute) {
    const Attribute* general = value_or_default(op, "data_format");
    const std::string_view layout =
        text_of(general != nullptr ? general : value_or_default(op, own_attribute));
    if (!std::ranges::contains(shared_layouts, layout)) return;
    for (Type& port : ports) port.layout = op.rewriter().store().intern(layout);
  };
  lay_out(draft.input_types, "src_format");
  lay_out(draft.output_types, "dst_format");
}

}  // namespace graphlens::ascend
