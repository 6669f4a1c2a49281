#include "clients/cli/commands/commands.h"

namespace graphlens::cli {

Commands diff_commands() { return {}; }

}  // namespace graphlens::cli
