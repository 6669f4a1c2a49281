#include "core/policy/target.h"

#include <algorithm>

#include "core/policy/target_rule.h"

#include "core/ops/dialect.h"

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

std::vector<const TargetRule*> Target::rules_for(std::string_view domain, std::string_view op) const {
  const auto by_name = domains.find(any_domain);
  const bool is_matched_by_name = by_name != domains.end() && by_name->second.ops.contains(op);
  const auto is_meant = [&](const TargetRule::Op& listed) {
    if (listed.name != op)
      return listed.name == TargetRule::Op::any && (listed.domain.empty() || listed.domain == domain);
    return listed.domain == domain || (listed.domain.empty() && is_matched_by_name);
  };
  std::vector<const TargetRule*> found;
  for (const auto& rule : rules) {
    if (std::ranges::any_of(rule->ops, is_meant)) found.push_back(rule.get());
  }
  return found;
}

bool Target::describes(const Model& model) const { return model.dialect->name() == model_format; }

Code Target::code_of(const TargetRule& rule) const {
  const bool is_hazard =
      (converter != nullptr && !converter->pipeline.empty()) || rule.effect == TargetRule::Effect::changes;
  return is_hazard ? Code::converter_hazard : Code::unsupported_op;
}

std::string format_as(const Target& target) { return target.name + ' ' + target.version; }

}  // namespace graphlens
