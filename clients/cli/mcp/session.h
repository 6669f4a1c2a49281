#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "clients/cli/mcp/tools.h"

namespace graphlens::cli {

/// The answer to one message of the Model Context Protocol, or nothing for a notification. It keeps no state,
/// and so serves both clients that open with `initialize` and those that state a version in each request.
std::optional<std::string> answer_mcp_message(std::string_view body, Tools& tools);

}  // namespace graphlens::cli
