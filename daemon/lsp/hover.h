#pragma once

#include <string>

#include "core/text/model_text.h"

namespace graphlens::lsp {

/// Markdown; empty if there is nothing to say. Throws `Cancelled` and `FileChanged`, as it reads weights.
std::string hover_text(const Analysis& analysis, const Mention& mention, const Task& task);

}  // namespace graphlens::lsp
