#include "protocol/message.h"

#include <nlohmann/json.hpp>
#include <utility>

#include "protocol/limits.h"

namespace graphlens {
namespace {

// Joined as text, so that a large result is never copied as a tree.
std::string message(const std::string& head, std::string_view key, const Json& value) {
  return R"({"jsonrpc":"2.0",)" + head + R"(,")" + std::string(key) + R"(":)" + serialize(value) + "}";
}

std::string id_field(const Json& id) { return R"("id":)" + serialize(id); }
std::string method_field(std::string_view method) { return R"("method":)" + serialize(method); }

void check_limit(std::size_t count, std::size_t limit, const char* what) {
  if (count <= limit) return;
  throw RpcError(ErrorCode::limit_exceeded,
                 "the message is past the limit of " + std::to_string(limit) + what);
}

}  // namespace

RpcError::RpcError(ErrorCode code, const std::string& message, Json data)
    : std::runtime_error(message), code_(code), data_(std::make_shared<const Json>(std::move(data))) {}

RpcError RpcError::from_json(const Json& error) {
  const auto code = error.at("code").get<ErrorCode>();
  const auto text = error.at("message").get<std::string>();
  return error.contains("data") ? RpcError(code, text, error.at("data")) : RpcError(code, text);
}

Json RpcError::to_json() const {
  Json error{{"code", code_}, {"message", what()}};
  if (data_) error["data"] = *data_;
  return error;
}

std::string request_message(const Json& id, std::string_view method, const Json& params) {
  return message(id_field(id) + "," + method_field(method), "params", params);
}

std::string notification_message(std::string_view method, const Json& params) {
  return message(method_field(method), "params", params);
}

std::string result_message(const Json& id, const Json& result) {
  return message(id_field(id), "result", result);
}

std::string error_message(const Json& id, const RpcError& error) {
  return message(id_field(id), "error", error.to_json());
}

Json parse_message(std::string_view body) {
  try {
    return Json::parse(body);
  } catch (const Json::exception& error) {
    constexpr std::size_t longest_reason = 300;
    const std::string reason(std::string_view(error.what()).substr(0, longest_reason));
    throw RpcError(ErrorCode::parse_error, "the message is not JSON: " + reason);
  }
}

void check_json_limits(std::string_view body) {
  std::size_t depth = 0;
  std::size_t values = 1;
  bool in_string = false;
  for (std::size_t at = 0; at < body.size(); ++at) {
    const char byte = body[at];
    if (byte == '"') {
      in_string = !in_string;
    } else if (in_string) {
      if (byte == '\\') ++at;
    } else if (byte == '[' || byte == '{') {
      check_limit(++depth, limits::json_nesting, " levels of nesting");
      ++values;
    } else if (byte == ']' || byte == '}') {
      if (depth > 0) --depth;
    } else if (byte == ',') {
      check_limit(++values, limits::json_values, " JSON values");
    }
  }
}

}  // namespace graphlens
