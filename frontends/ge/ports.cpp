#include "frontends/ge/ports.h"

#include <fmt/format.h>

#include <algorithm>

#include "frontends/ge/layouts.h"
#include "frontends/ge/ops/catalogue.h"

namespace graphlens::ge {
namespace {

std::span<const Declaration> keep_named(NodeDraft& draft, std::span<const Port> declared,
                                        std::vector<Declaration> ports) {
  std::vector<TensorDescription> descriptions;
  descriptions.reserve(ports.size());
  for (const Declaration& port : ports) descriptions.push_back(description_of(port));
  name_ports(draft.store(), declared, draft.attributes, ports, descriptions);
  for (std::size_t slot = 0; slot < ports.size(); ++slot)
    ports[slot].description = draft.store().add(descriptions[slot]);
  return draft.store().copy(ports);
}

}  // namespace

const TensorDescription& description_of(const Declaration& port) {
  static constexpr TensorDescription none;
  return port.description != nullptr ? *port.description : none;
}

Declaration make_port(Store& store, const Type& type) {
  DeclaredType stated = declare(store, Type::tensor(type.dtype, type.shape));
  // GE has no symbols for sizes.
  std::vector<DeclaredDim> dims(stated.dims.begin(), stated.dims.end());
  for (DeclaredDim& dim : dims) dim.symbol = {};
  stated.dims = store.copy(dims);
  stated.layout = type.layout.empty() ? store.intern(any_layout) : type.layout;
  return {.type = stated, .description = store.add(TensorDescription{.origin = stated})};
}

Declaration with_layouts(Store& store, Declaration port, Name layout, Name origin_layout) {
  TensorDescription description = description_of(port);
  description.origin.kind = TypeKind::tensor;
  description.origin.layout = origin_layout;
  port.type.layout = layout;
  port.description = store.add(description);
  return port;
}

void set_ports(NodeDraft& draft, std::span<const Type> inputs, std::span<const Type> outputs) {
  static const OpSchema unknown;
  const OpSchema* found = find_schema(draft.op.text());
  const OpSchema& schema = found != nullptr ? *found : unknown;
  std::vector<Declaration> ports;
  for (std::size_t slot = 0; slot < inputs.size(); ++slot) {
    const bool is_connected = slot < draft.inputs.size() && !draft.inputs[slot].empty();
    const bool is_set = is_connected || inputs[slot].kind != TypeKind::unknown;
    ports.push_back(is_set ? make_port(draft.store(), inputs[slot]) : Declaration());
  }
  draft.details.input_ports = keep_named(draft, schema.inputs, ports);
  ports.clear();
  for (const Type& type : outputs) ports.push_back(make_port(draft.store(), type));
  draft.details.output_ports = keep_named(draft, schema.outputs, ports);
}

void name_ports(Store& store, std::span<const Port> declared, std::span<const Attribute> attributes,
                std::span<Declaration> ports, std::span<TensorDescription> descriptions) {
  std::vector<PortSlot> bound(ports.size());
  bind_ports(declared, ports, attributes, bound);
  for (std::size_t slot = 0; slot < ports.size(); ++slot) {
    const auto [port, instance] = bound[slot];
    if (port == nullptr) continue;
    const bool is_dynamic = port->kind == PortKind::variadic;
    if (ports[slot].name.empty())
      ports[slot].name = store.intern(is_dynamic ? fmt::format("{}{}", port->name, instance) : port->name);
    if (descriptions[slot].kind != PortKind::required) continue;
    descriptions[slot].kind = port->kind;
    if (is_dynamic) descriptions[slot].group = store.intern(port->name);
  }
}

}  // namespace graphlens::ge
