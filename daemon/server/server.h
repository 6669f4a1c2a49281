#pragma once

#include "os/descriptor.h"

namespace graphlens {

struct Services;

/// Moves bytes between clients and their `Peer`s on this thread, until the daemon is stopped, signalled or
/// long idle. Then it ends the process: freeing every model first would only keep clients waiting.
[[noreturn]] void serve(Descriptor listener, Services& services);

}  // namespace graphlens
