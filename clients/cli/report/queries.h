#pragma once

#include "clients/cli/terminal.h"
#include "protocol/json.h"

// The results of `model/info`, `model/node` and `model/tensor`, for people.
namespace graphlens::cli {

void show_info(Terminal& out, const Json& info);
void show_node(Terminal& out, const Json& node);
void show_tensor(Terminal& out, const Json& tensor);

}  // namespace graphlens::cli
