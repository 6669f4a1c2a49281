#pragma once

#include <string>
#include <vector>

#include "clients/cli/command.h"
#include "clients/cli/report/text.h"

namespace graphlens::cli {

/// Shows each model's faults, and then what each save broke and cured, until the process is ended.
/// `params` are those of `model/subscribe`, less the path.
[[noreturn]] void watch(Invocation& call, const std::vector<std::string>& paths, const Json& params,
                        DisplayLimit limit);

}  // namespace graphlens::cli
