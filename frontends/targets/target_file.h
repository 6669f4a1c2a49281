#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/config/entry.h"
#include "core/policy/target.h"

namespace graphlens {

/// The paths of the files that a target's file includes. Throws `ConfigError`, as does `read_target`.
std::vector<std::string> included_files(const Entry& document);

/// `documents` are the included files and then the target's own. The names in its rules are checked against
/// the schemas of its format, if that is among `dialects`.
TargetVersions read_target(std::span<const std::shared_ptr<const Entry>> documents,
                           std::span<const Dialect* const> dialects = {});

/// Parsed when first asked for. Null if there is none of that name.
std::shared_ptr<const TargetVersions> builtin_versions(std::string_view name);
/// "NAME" or "NAME@VERSION". Null if there is no such target or version.
TargetPtr builtin_target(std::string_view name);
std::vector<std::string_view> builtin_target_names();

}  // namespace graphlens
