#pragma once

#include <string>

#include "core/text/model_text.h"

namespace graphlens::lsp {

/// Markdown; empty if there is nothing to say. Throws `Cancelled` and `FileChanged`, as it reads weights.
std::string hover_text(const Analysis& analysis, const Mention& mention, const Task& task);

/// The node that a control input names, if the mention is one.
NodeId awaited_at(const Index& index, const Mention& mention);

}  // namespace graphlens::lsp
