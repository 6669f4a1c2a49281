#pragma once

#include <string>

#include "clients/cli/terminal.h"
#include "protocol/json.h"

namespace graphlens::cli {

/// The total of a result of `model/info` or `model/cost`, and what it leaves out.
std::string multiply_adds_text(const Json& result);

/// Unless `in_full`, long lists keep their most costly rows.
void show_cost(Terminal& out, const Json& cost, bool in_full);

}  // namespace graphlens::cli
