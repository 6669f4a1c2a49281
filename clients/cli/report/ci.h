#pragma once

#include "clients/cli/report/text.h"
#include "clients/cli/terminal.h"
#include "protocol/json.h"

// Results of `model/check`, as CI systems read them.
namespace graphlens::cli {

/// A SARIF 2.1.0 log. `pages` are the manual's, from `code/list`.
Json sarif_log(const Json& results, const Json& pages);

/// One GitHub Actions workflow command for each diagnostic.
void show_github_annotations(Terminal& out, const Json& result, DisplayLimit limit);

}  // namespace graphlens::cli
