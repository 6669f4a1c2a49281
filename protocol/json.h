#pragma once

#include <cstdint>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string>

namespace graphlens {

using Json = nlohmann::json;

/// Strings may hold any bytes: those that are not UTF-8 come out as `escape_invalid_utf8` spells them.
std::string serialize(const Json& json, int indent = -1);

/// As in JSON Schema, 2.0 is a whole number too.
std::optional<std::int64_t> whole_number(const Json& json);

}  // namespace graphlens
