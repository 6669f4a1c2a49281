#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/config/entry.h"
#include "core/policy/target.h"

namespace graphlens {

/// 1.20.1 is {1, 20, 1}.
using VersionNumber = std::vector<std::uint32_t>;

std::optional<VersionNumber> parse_version(std::string_view text);
/// Throws a `ConfigError` at `place` if the text is no version.
VersionNumber read_version(const Entry& place, std::string_view text);
/// Versions that differ only in later parts count as one.
VersionNumber major_and_minor(VersionNumber number);

struct VersionedName {
  std::string_view name;
  /// Empty for the newest.
  std::string_view version;
};

/// "onnxruntime@1.20" or "board.toml@3". Elsewhere in a path, '@' is a letter like any other.
VersionedName split_version(std::string_view text);

/// The newest that fits: "10" fits 10.1, and "1.20.3" fits 1.20.1. Null if none does.
TargetPtr find_version(const TargetVersions& versions, std::string_view wanted);

// These list the choices and guess none, since a like name or a near version is another tool.
std::string no_such_target(std::string_view name, std::span<const std::string_view> known);
std::string no_such_version(const TargetVersions& versions, std::string_view wanted);

}  // namespace graphlens
