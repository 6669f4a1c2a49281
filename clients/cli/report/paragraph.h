#pragma once

#include <cstddef>
#include <string_view>

#include "clients/cli/terminal.h"

namespace graphlens::cli {

/// Broken into lines at spaces. The first line starts with `label`, and the others are indented as far.
/// Nothing if the text is empty.
void show_paragraph(Terminal& out, std::string_view text, std::string_view label = {});

}  // namespace graphlens::cli
