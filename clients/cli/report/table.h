#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "clients/cli/terminal.h"

namespace graphlens::cli {

using Row = std::vector<std::string>;

/// A heading, and under it the rows in columns, each in its own style. Nothing if there are no rows.
void show_table(Terminal& out, std::string_view heading, const std::vector<Row>& rows,
                const std::vector<Style>& styles = {});

}  // namespace graphlens::cli
