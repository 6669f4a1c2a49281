#include "clients/cli/commands/commands.h"

namespace graphlens::cli {

Commands rewrite_commands() { return {}; }

}  // namespace graphlens::cli
