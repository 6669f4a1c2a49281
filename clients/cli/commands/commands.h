#pragma once

#include "clients/cli/command.h"

namespace graphlens::cli {

Commands check_commands();
Commands sizes_commands();
Commands query_commands();
Commands diff_commands();
Commands rewrite_commands();
Commands run_commands();
Commands view_commands();
Commands target_commands();
Commands explain_commands();
Commands daemon_commands();
Commands lsp_commands();
Commands mcp_commands();
Commands completion_commands();

/// Every area's, in the order of the help.
Commands all_commands();

}  // namespace graphlens::cli
