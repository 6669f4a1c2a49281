#pragma once

#include <string>
#include <string_view>

#include "protocol/error.h"
#include "protocol/json.h"

// Each function that makes a message gives its body, ready for `frame`.
namespace graphlens {

std::string request_message(const Json& id, std::string_view method, const Json& params);
std::string notification_message(std::string_view method, const Json& params);
std::string result_message(const Json& id, const Json& result);
std::string error_message(const Json& id, const RpcError& error);

/// Throws `RpcError` if the body is not JSON.
Json parse_message(std::string_view body);

/// Throws `RpcError` if parsing the body would take more stack or memory than the limits allow.
void check_json_limits(std::string_view body);

}  // namespace graphlens
