#include "clients/cli/commands/commands.h"

#include <utility>

namespace graphlens::cli {

Commands all_commands() {
  Commands all;
  for (const auto area : {check_commands, sizes_commands, query_commands, view_commands, diff_commands,
                          rewrite_commands, run_commands, target_commands, explain_commands, daemon_commands,
                          lsp_commands, mcp_commands, completion_commands}) {
    for (Command& command : area()) all.push_back(std::move(command));
  }
  return all;
}

}  // namespace graphlens::cli
