#pragma once

#include <string_view>

#include "clients/cli/terminal.h"
#include "protocol/json.h"

namespace graphlens::cli {

/// In full, as rustc would, and then an empty line. `path` is the model's.
void show_diagnostic(Terminal& out, const Json& diagnostic, std::string_view path);

/// "error[code]: message", on one line.
void show_headline(Terminal& out, const Json& diagnostic);

/// "2 errors, 1 warning", or "no faults", from the "counts" of a check.
void show_counts(Terminal& out, const Json& counts);

/// A result of `model/check`: its diagnostics and a line that sums them up.
void show_check(Terminal& out, const Json& result);

}  // namespace graphlens::cli
