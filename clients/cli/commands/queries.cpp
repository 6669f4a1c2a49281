#include "clients/cli/commands/commands.h"

namespace graphlens::cli {

Commands query_commands() { return {}; }

}  // namespace graphlens::cli
