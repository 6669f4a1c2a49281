#include "core/ops/schema.h"

#include <fmt/format.h>

#include <algorithm>

namespace graphlens {
namespace {

const Port* listed_port(const std::vector<Port>& ports, std::size_t slot) {
  if (slot < ports.size()) return &ports[slot];
  return !ports.empty() && ports.back().kind == PortKind::variadic ? &ports.back() : nullptr;
}

std::optional<std::size_t> width_of(const Port& port, std::span<const Attribute> attributes) {
  if (port.kind != PortKind::variadic) return 1;
  const Attribute* count = find_attribute(attributes, port.count_attribute);
  if (count == nullptr || !count->reference.empty()) return std::nullopt;
  if (count->type.is_list) return count->size();
  if (count->integers().size() != 1 || count->integers().front() < 0) return std::nullopt;
  return static_cast<std::size_t>(count->integers().front());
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

PortSlot port_at(std::span<const Port> ports, std::span<const Attribute> attributes, std::size_t slot,
                 std::optional<std::size_t> count) {
  std::size_t first = 0;
  for (std::size_t position = 0; position < ports.size(); ++position) {
    std::optional<std::size_t> width = width_of(ports[position], attributes);
    if (!width && count) {
      std::size_t others = first;
      for (const Port& later : ports.subspan(position + 1))
        others += std::min(*count, width_of(later, attributes).value_or(0));
      width = *count - std::min(*count, others);
    }
    if (!width || slot - first < *width) return {&ports[position], slot - first};
    first += *width;
  }
  return {};
}

}  // namespace graphlens
