#include "core/policy/target.h"

#include <algorithm>

namespace graphlens {

const std::vector<Kernel>* Target::kernels(std::string_view domain, std::string_view op) const {
  for (const std::string_view key : {domain, any_domain}) {
    const auto listed = domains.find(key);
    if (listed == domains.end()) continue;
    const auto found = listed->second.ops.find(op);
    if (found != listed->second.ops.end()) return found->second.empty() ? nullptr : &found->second;
  }
  return nullptr;
}

bool Target::has_op(std::string_view domain, std::string_view op, std::int64_t opset) const {
  const auto* forms = kernels(domain, op);
  return forms != nullptr &&
         std::ranges::any_of(*forms, [&](const Kernel& kernel) { return kernel.opsets.contains(opset); });
}

DType Target::converted(DType dtype) const {
  const auto found = std::ranges::find(conversions, dtype, &std::pair<DType, DType>::first);
  return found == conversions.end() ? dtype : found->second;
}

std::string format_as(const Target& target) { return target.name + ' ' + target.version; }

}  // namespace graphlens
