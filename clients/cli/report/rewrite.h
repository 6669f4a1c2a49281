#pragma once

#include "clients/cli/terminal.h"
#include "protocol/json.h"

// The results of the methods that change a model.
namespace graphlens::cli {

void show_passes(Terminal& out, const Json& result);
void show_preview(Terminal& out, const Json& result, bool in_full);
void show_each_step(Terminal& out, const Json& result, bool in_full);
void show_applied(Terminal& out, const Json& result, bool in_full);
void show_fixed(Terminal& out, const Json& result, bool tried_unsafe);
void show_extracted(Terminal& out, const Json& result);

}  // namespace graphlens::cli
