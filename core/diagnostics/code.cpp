#include "core/diagnostics/code.h"

#include <algorithm>
#include <array>
#include <string>
#include <utility>

namespace graphlens {
namespace {

constexpr std::array codes{
#define CODE(name) Code::name,
#include "core/diagnostics/codes.def"
#undef CODE
};

/// The enumerators' names, with dashes for underscores.
const auto& code_names() {
  static const auto names = [] {
    auto all = std::to_array<std::string>({
#define CODE(name) #name,
#include "core/diagnostics/codes.def"
#undef CODE
    });
    for (std::string& name : all) std::ranges::replace(name, '_', '-');
    return all;
  }();
  return names;
}

constexpr auto severity_names = std::to_array<std::string_view>({"error", "warning", "info"});

template <class Enum>
std::optional<Enum> named(const auto& names, std::string_view name) {
  const auto found = std::ranges::find(names, name);
  if (found == names.end()) return std::nullopt;
  return static_cast<Enum>(found - names.begin());
}

}  // namespace

std::string_view name_of(Code code) { return code_names()[std::to_underlying(code)]; }

std::optional<Code> code_named(std::string_view name) { return named<Code>(code_names(), name); }

std::span<const Code> all_codes() { return codes; }

std::string_view name_of(Severity severity) { return severity_names[std::to_underlying(severity)]; }

std::optional<Severity> severity_named(std::string_view name) {
  return named<Severity>(severity_names, name);
}

}  // namespace graphlens
