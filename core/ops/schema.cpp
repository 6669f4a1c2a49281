#include "core/ops/schema.h"

#include <fmt/format.h>

#include <algorithm>

namespace graphlens {
namespace {

const Port* listed_port(const std::vector<Port>& ports, std::size_t slot) {
  if (slot < ports.size()) return &ports[slot];
  return !ports.empty() && ports.back().kind == PortKind::variadic ? &ports.back() : nullptr;
}

const Port* port_named(std::span<const Port> ports, std::string_view name) {
  auto found = std::ranges::find(ports, name, &Port::name);
  if (found == ports.end()) {
    found = std::ranges::find_if(ports, [&](const Port& port) {
      return port.kind == PortKind::variadic && name.starts_with(port.name) &&
             name.find_first_not_of("0123456789", port.name.size()) == std::string_view::npos;
    });
  }
  return found != ports.end() ? &*found : nullptr;
}

}  // namespace

bool TypeSet::allows(const Type& type) const {
  if (any || type.kind == TypeKind::unknown) return true;
  if (type.is_tensor()) return type.dtype == DType::unknown ? !tensors.empty() : tensors.contains(type.dtype);
  return std::ranges::any_of(containers, [&](const Type& member) { return !dtypes_conflict(member, type); });
}

const Port* OpSchema::input_port(std::size_t slot) const { return listed_port(inputs, slot); }

const Port* OpSchema::output_port(std::size_t slot) const { return listed_port(outputs, slot); }

const AttributeSchema* OpSchema::attribute(std::string_view wanted) const {
  const auto found = std::ranges::find(attributes, wanted, &AttributeSchema::name);
  return found != attributes.end() ? &*found : nullptr;
}

std::string label_of(const OpSchema& schema) {
  return schema.since_version == 0 ? schema.name : fmt::format("{}-{}", schema.name, schema.since_version);
}

std::optional<std::size_t> port_size(const Port& port, std::span<const Attribute> attributes) {
  if (port.kind != PortKind::variadic) return 1;
  const Attribute* count =
      port.count_attribute.empty() ? nullptr : find_attribute(attributes, port.count_attribute);
  if (count == nullptr) return port.default_count;
  const bool is_list = count->type.is_list || (!port.is_homogeneous && count->size() == 0);
  if (!count->reference.empty() || (!is_list && count->integers().size() != 1)) return std::nullopt;
  const std::size_t size = is_list ? count->size() : static_cast<std::size_t>(count->integers().front());
  return size <= most_ports ? std::optional(size) : std::nullopt;
}

PortSlot port_at(std::span<const Port> ports, std::span<const Attribute> attributes, std::size_t slot,
                 std::optional<std::size_t> count) {
  std::size_t first = 0;
  for (std::size_t position = 0; position < ports.size(); ++position) {
    std::optional<std::size_t> width = port_size(ports[position], attributes);
    if (!width && count) {
      std::size_t others = first;
      for (const Port& later : ports.subspan(position + 1))
        others += std::min(*count, port_size(later, attributes).value_or(0));
      width = *count - std::min(*count, others);
    }
    if (!width || slot - first < *width) return {&ports[position], slot - first};
    first += *width;
  }
  return {};
}

void bind_ports(std::span<const Port> ports, std::span<const Declaration> stated,
                std::span<const Attribute> attributes, std::span<PortSlot> bound) {
  const std::size_t count = bound.size();
  for (std::size_t slot = 0; slot < std::min(count, stated.size()); ++slot) {
    bound[slot].port = port_named(ports, stated[slot].name.text());
    if (slot > 0 && bound[slot - 1].port == bound[slot].port)
      bound[slot].position = bound[slot - 1].position + 1;
  }
  if (!std::ranges::contains(bound, nullptr, &PortSlot::port)) return;
  const bool is_one_to_one =
      count <= ports.size() && !std::ranges::contains(ports, PortKind::variadic, &Port::kind);
  for (std::size_t slot = 0; slot < count; ++slot)
    bound[slot] = is_one_to_one ? PortSlot{&ports[slot]} : port_at(ports, attributes, slot, count);
}

}  // namespace graphlens
