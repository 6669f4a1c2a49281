#include "frontends/targets/version.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>

#include "core/support/parsing.h"

namespace graphlens {

std::optional<VersionNumber> parse_version(std::string_view text) {
  VersionNumber number;
  for (const auto piece : std::views::split(text, '.')) {
    const auto part = parse_number<std::uint32_t>(std::string_view(piece));
    if (!part) return std::nullopt;
    number.push_back(*part);
  }
  return number.empty() ? std::nullopt : std::optional(number);
}

VersionNumber read_version(const Entry& place, std::string_view text) {
  const auto number = parse_version(text);
  if (!number) place.fail(fmt::format("'{}' is not a version of numbers, such as \"1.20\"", text));
  return *number;
}

VersionNumber major_and_minor(VersionNumber number) {
  number.resize(2);
  return number;
}

VersionedName split_version(std::string_view text) {
  const std::size_t at = text.rfind('@');
  if (at == std::string_view::npos || at + 1 == text.size() || text.ends_with(".toml")) return {text};
  const std::string_view name = text.substr(0, at);
  const std::string_view version = text.substr(at + 1);
  if (version.contains('/') || (name.contains('/') && !name.ends_with(".toml"))) return {text};
  return {name, version};
}

TargetPtr find_version(const TargetVersions& versions, std::string_view wanted) {
  const auto asked = parse_version(wanted);
  const auto found = std::ranges::find_if(versions, [&](const TargetPtr& target) {
    const auto own = parse_version(target->version);
    if (!asked || !own) return wanted.empty() || wanted == target->version;
    return asked->size() == 1 ? asked->front() == own->front()
                              : major_and_minor(*asked) == major_and_minor(*own);
  });
  return found != versions.end() ? *found : nullptr;
}

std::string no_such_target(std::string_view name, std::span<const std::string_view> known) {
  return fmt::format("'{}' is not a known target; the choices are {}, or the path of a target file", name,
                     fmt::join(known, ", "));
}

std::string no_such_version(const TargetVersions& versions, std::string_view wanted) {
  std::vector<std::string_view> known;
  for (const TargetPtr& target : std::views::reverse(versions)) known.emplace_back(target->version);
  return fmt::format("graphlens has no description of {} {}; it has {}", versions.front()->name, wanted,
                     fmt::join(known, ", "));
}

}  // namespace graphlens
