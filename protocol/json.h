#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>

namespace graphlens {

using Json = nlohmann::json;

/// Strings may hold any bytes: those that are not UTF-8 come out as `escape_invalid_utf8` spells them.
std::string serialize(const Json& json, int indent = -1);

}  // namespace graphlens
