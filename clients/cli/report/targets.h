#pragma once

#include "clients/cli/terminal.h"
#include "protocol/json.h"

namespace graphlens::cli {

/// Which target takes the model, from a result of `model/check`. Nothing if it was checked against none.
void show_target_verdicts(Terminal& out, const Json& result);

/// A result of `target/list`.
void show_targets(Terminal& out, const Json& result);

/// A result of `code/explain` for a rule.
void show_rule(Terminal& out, const Json& page);

}  // namespace graphlens::cli
