#pragma once

#include "clients/cli/terminal.h"

namespace graphlens::cli {

/// The result of `model/diff` for a folder of dumps: each stage, or what became of one node.
void show_history(Terminal& out, const Json& result);

}  // namespace graphlens::cli
