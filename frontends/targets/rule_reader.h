#pragma once

#include <memory>
#include <span>
#include <string_view>

#include "core/config/entry.h"
#include "core/policy/target.h"
#include "core/policy/target_rule.h"
#include "frontends/targets/version.h"

namespace graphlens {

struct VersionedRule {
  std::shared_ptr<const TargetRule> rule;
  /// Both ends count, as far as their parts go. Empty for no end.
  VersionNumber since;
  VersionNumber until;

  [[nodiscard]] bool holds_in(std::string_view version) const;
};

/// Reads one `[[rule]]` of the target's file. Its names are checked if the target's format is among
/// `dialects`. Throws `ConfigError`.
VersionedRule read_rule(const Entry& table, const Target& target, std::span<const Dialect* const> dialects);

}  // namespace graphlens
