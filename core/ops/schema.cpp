#include "core/ops/schema.h"

#include <algorithm>

namespace graphlens {
namespace {

const Port* port_at(const std::vector<Port>& ports, std::size_t slot) {
  if (slot < ports.size()) return &ports[slot];
  return !ports.empty() && ports.back().kind == PortKind::variadic ? &ports.back() : nullptr;
}

}  // namespace

bool TypeSet::allows(const Type& type) const {
  if (any || type.kind == TypeKind::unknown) return true;
  if (type.is_tensor()) return type.dtype == DType::unknown ? !tensors.empty() : tensors.contains(type.dtype);
  return std::ranges::any_of(containers, [&](const Type& member) { return !dtypes_conflict(member, type); });
}

const Port* OpSchema::input_port(std::size_t slot) const { return port_at(inputs, slot); }

const Port* OpSchema::output_port(std::size_t slot) const { return port_at(outputs, slot); }

const AttributeSchema* OpSchema::attribute(std::string_view wanted) const {
  const auto found = std::ranges::find(attributes, wanted, &AttributeSchema::name);
  return found != attributes.end() ? &*found : nullptr;
}

}  // namespace graphlens
