#include "frontends/ge/ports.h"

#include <fmt/format.h>

#include <algorithm>

#include "frontends/ge/layouts.h"
#include "frontends/ge/ops/catalogue.h"

namespace graphlens::ge {
namespace {

const Port* port_named(std::span<const Port> declared, std::string_view name) {
  auto found = std::ranges::find(declared, name, &Port::name);
  if (found == declared.end()) {
    found = std::ranges::find_if(declared, [&](const Port& port) {
      return port.kind == PortKind::variadic && is_instance_of(name, port.name);
    });
  }
  return found != declared.end() ? &*found : nullptr;
}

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

std::vector<const Port*> bind_ports(std::span<const Port> declared, std::span<const Declaration> stated,
                                    std::span<const Attribute> attributes, std::size_t count) {
  std::vector<const Port*> bound(count);
  for (std::size_t slot = 0; slot < std::min(count, stated.size()); ++slot)
    bound[slot] = port_named(declared, stated[slot].name.text());
  if (!std::ranges::contains(bound, nullptr)) return bound;
  for (std::size_t slot = 0; slot < count; ++slot)
    bound[slot] = port_at(declared, attributes, slot, count).port;
  return bound;
}

bool is_instance_of(std::string_view name, std::string_view group) {
  return name.size() > group.size() && name.starts_with(group) &&
         name.find_first_not_of("0123456789", group.size()) == std::string_view::npos;
}

void name_ports(Store& store, std::span<const Port> declared, std::span<const Attribute> attributes,
                std::span<Declaration> ports, std::span<TensorDescription> descriptions) {
  const std::vector<const Port*> bound = bind_ports(declared, ports, attributes, ports.size());
  std::size_t instance = 0;
  for (std::size_t slot = 0; slot < ports.size(); ++slot) {
    const Port* port = bound[slot];
    if (port == nullptr) continue;
    instance = slot > 0 && bound[slot - 1] == port ? instance + 1 : 0;
    const bool is_dynamic = port->kind == PortKind::variadic;
    if (ports[slot].name.empty())
      ports[slot].name = store.intern(is_dynamic ? fmt::format("{}{}", port->name, instance) : port->name);
    if (descriptions[slot].kind != PortKind::required) continue;
    descriptions[slot].kind = port->kind;
    if (is_dynamic) descriptions[slot].group = store.intern(port->name);
  }
}

}  // namespace graphlens::ge
