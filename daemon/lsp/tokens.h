#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

#include "daemon/lsp/pages.h"

namespace graphlens::lsp {

constexpr auto token_types = std::to_array<std::string_view>(
    {"keyword", "function", "variable", "parameter", "property", "type", "number", "string", "comment"});
constexpr auto token_modifiers = std::to_array<std::string_view>({"declaration", "readonly"});

/// Those of some lines of a page, in LSP's relative encoding. In a text model, only names have tokens.
std::vector<std::uint32_t> semantic_tokens(Pages& pages, std::uint32_t page, const TextRange& lines,
                                           const Task& task);

}  // namespace graphlens::lsp
