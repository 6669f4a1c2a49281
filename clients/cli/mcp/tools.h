#pragma once

#include <string_view>

#include "clients/cli/command.h"

namespace graphlens::cli {

/// The commands that only read, as MCP's tools. Each answers with the text that a person would see.
class Tools {
 public:
  Tools(const Commands& commands, Client& client);

  /// For `tools/list`.
  [[nodiscard]] Json descriptions() const;
  /// The result of `tools/call`. Throws `RpcError` only if there is no such tool.
  Json call(std::string_view name, const Json& arguments);

 private:
  Commands commands_;
  Client* client_;
};

}  // namespace graphlens::cli
