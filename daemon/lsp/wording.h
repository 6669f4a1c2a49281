#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace graphlens::lsp {

/// "1 error", "4,000 elements"
std::string counted(std::uint64_t count, std::string_view noun);

// Markdown. Whatever a model's text holds, these two keep it text.
std::string inline_code(std::string_view text);
/// Of one line.
std::string code_block(std::string_view line, std::string_view language = "graphlens");
std::string code_block(std::span<const std::string> lines, std::string_view language = "graphlens");

/// An op's documentation, which is Markdown already, without the indentation of the source that it came from.
std::string op_documentation(std::string_view text);

}  // namespace graphlens::lsp
