#pragma once

#include "clients/cli/terminal.h"
#include "protocol/json.h"

namespace graphlens::cli {

/// The hunks of a `model/diff` or `pass/preview` result, what changed in words, and a line that sums it up.
void show_diff(Terminal& out, const Json& result);

/// "attribute axis: 1 -> 2"
std::string detail_text(const Json& detail);
/// "2 nodes added, 1 node changed"
std::string tally_text(const Json& result);

}  // namespace graphlens::cli
