// The command line of the check-only build.

#include "clients/cli/commands/commands.h"

namespace graphlens::cli {

Commands all_commands() { return check_commands(); }

}  // namespace graphlens::cli
