#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

namespace graphlens {

enum class Code : std::uint8_t {
#define CODE(name) name,
#include "core/diagnostics/codes.def"
#undef CODE
};

enum class Severity : std::uint8_t { error, warning, info };

/// "unresolved-input"
std::string_view name_of(Code code);
std::optional<Code> code_named(std::string_view name);
std::span<const Code> all_codes();

std::string_view name_of(Severity severity);
std::optional<Severity> severity_named(std::string_view name);

}  // namespace graphlens
