#pragma once

#include "clients/cli/terminal.h"

namespace graphlens::cli {

/// A result of `model/run`.
void show_run(Terminal& out, const Json& result);
/// A result of `model/compare`.
void show_comparison(Terminal& out, const Json& result);

}  // namespace graphlens::cli
