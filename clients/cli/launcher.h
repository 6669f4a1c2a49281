#pragma once

#include <string>

#include "protocol/descriptor.h"

namespace graphlens::cli {

/// graphlensd, beside this program.
std::string daemon_executable();

/// Connects to the daemon, and starts it if none listens. It is handed a socket that listens already, so
/// nobody waits or polls for it to come up: requests queue in the socket meanwhile.
Descriptor connect_or_launch(const std::string& socket);

}  // namespace graphlens::cli
