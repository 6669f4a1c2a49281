#include <iostream>
#include <limits>
#include <nlohmann/json.hpp>

#include "clients/cli/client.h"
#include "clients/cli/commands/commands.h"
#include "clients/cli/mcp/session.h"
#include "clients/cli/terminal.h"
#include "protocol/message.h"

namespace graphlens::cli {
namespace {

constexpr std::size_t most_line_bytes = 1UZ << 20U;

/// One message a line, until the input ends.
Exit serve_mcp(Invocation& call) {
  Tools tools(all_commands(), call.client);
  const auto send = [&](std::string_view message) {
    call.out.verbatim(message);
    call.out.verbatim("\n");
    call.out.flush();
  };
  for (std::string buffer(most_line_bytes + 1, '\0'); std::cin.good();) {
    std::cin.getline(buffer.data(), std::ssize(buffer));
    const std::string_view line = std::string_view(buffer).substr(0, buffer.find('\0'));
    if (std::cin.fail() && !std::cin.eof() && !std::cin.bad()) {
      std::cin.clear();
      std::cin.ignore(std::numeric_limits<std::streamsize>::max(), '\n');
      send(error_message({}, RpcError(ErrorCode::limit_exceeded, "a message is past the limit of 1 MiB")));
    } else if (line.find_first_not_of(" \r") != std::string_view::npos) {
      if (const auto answer = answer_mcp_message(line, tools)) send(*answer);
    }
  }
  return Exit::ok;
}

}  // namespace

Commands mcp_commands() {
  return {{.name = "mcp",
           .summary = "Serve a coding agent: the Model Context Protocol on stdin and stdout",
           .examples = {"graphlens mcp"},
           .run = serve_mcp}};
}

}  // namespace graphlens::cli
