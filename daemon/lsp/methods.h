#pragma once

#include <string_view>

#include "daemon/rpc/method.h"

namespace graphlens::lsp {

constexpr std::string_view write_fixed_command = "graphlens.writeFixed";

Methods document_methods();
Methods navigation_methods();
Methods structure_methods();
Methods editing_methods();
Methods fix_methods();
Methods comparison_methods();

/// All of those, with `initialize` and the rest of a session's life.
Methods methods();

}  // namespace graphlens::lsp
