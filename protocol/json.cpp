#include "protocol/json.h"

#include <cmath>
#include <nlohmann/json.hpp>

#include "protocol/escape.h"

namespace graphlens {
namespace {

// NOLINTNEXTLINE(misc-no-recursion): only as deep as messages nest.
Json with_valid_utf8(const Json& json) {
  if (json.is_string()) return escape_invalid_utf8(json.get_ref<const std::string&>());
  if (!json.is_structured()) return json;
  Json copy(json.type());
  if (json.is_array()) {
    for (const Json& item : json) copy.push_back(with_valid_utf8(item));
  } else {
    for (const auto& [key, item] : json.items()) copy[escape_invalid_utf8(key)] = with_valid_utf8(item);
  }
  return copy;
}

}  // namespace

std::string serialize(const Json& json, int indent) {
  try {
    return json.dump(indent);
  } catch (const Json::type_error&) {
    return with_valid_utf8(json).dump(indent);
  }
}

std::optional<std::int64_t> whole_number(const Json& json) {
  if (!json.is_number()) return std::nullopt;
  const auto number = json.get<long double>();
  const bool is_whole = number == std::trunc(number) && number >= INT64_MIN && number <= INT64_MAX;
  return is_whole ? std::optional(static_cast<std::int64_t>(number)) : std::nullopt;
}

}  // namespace graphlens
