#pragma once

#include <cstdint>
#include <memory>
#include <stdexcept>
#include <string>

#include "protocol/json.h"

namespace graphlens {

enum class ErrorCode : std::int32_t {
  // JSON-RPC's own.
  parse_error = -32700,
  invalid_request = -32600,
  method_not_found = -32601,
  invalid_params = -32602,
  internal_error = -32603,
  // LSP's.
  cancelled = -32800,
  content_modified = -32801,
  /// The request is sound but cannot be carried out, as when its output exists.
  request_failed = -32803,
  // MCP's.
  unsupported_revision = -32022,
  // Ours.
  file_error = 1,
  unreadable_model = 2,
  no_match = 3,
  /// The model has errors that stand in the request's way.
  model_has_errors = 4,
  invalid_configuration = 5,
  limit_exceeded = 6,
  other_build = 7,
  /// The client has another root or mount namespace than the daemon.
  other_files = 8,
};

/// The error of a response: thrown by a method's handler, and again by the client that receives it.
class RpcError : public std::runtime_error {
 public:
  RpcError(ErrorCode code, const std::string& message) : std::runtime_error(message), code_(code) {}
  /// The CLI shows the `diagnostics` of `data`, if it has any.
  RpcError(ErrorCode code, const std::string& message, Json data);

  static RpcError from_json(const Json& error);
  [[nodiscard]] Json to_json() const;

  [[nodiscard]] ErrorCode code() const { return code_; }
  /// Null if there is none.
  [[nodiscard]] const Json* data() const { return data_.get(); }

 private:
  ErrorCode code_;
  std::shared_ptr<const Json> data_;
};

}  // namespace graphlens
