#include "daemon/lsp/wording.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>

#include "protocol/escape.h"

namespace graphlens::lsp {
namespace {

std::string printable(std::string_view text) {
  constexpr std::size_t longest = 1000;
  return text.size() > longest ? escape_unprintable(text.substr(0, longest)) + "..."
                               : escape_unprintable(text);
}

/// Longer than any run of backticks in the text.
std::string fence_for(std::string_view text, std::size_t least) {
  std::string fence(least, '`');
  while (text.contains(fence)) fence += '`';
  return fence;
}

}  // namespace

std::string counted(std::uint64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", fmt::group_digits(count), noun, count == 1 ? "" : "s");
}

std::string inline_code(std::string_view text) {
  const std::string shown = text.empty() ? "\"\"" : printable(text);
  const std::string fence = fence_for(shown, 1);
  return fmt::format("{0}{1}{2}{1}{0}", fence, fence.size() > 1 ? " " : "", shown);
}

std::string code_block(std::span<const std::string> lines, std::string_view language) {
  const std::string shown = fmt::to_string(fmt::join(std::views::transform(lines, printable), "\n"));
  return fmt::format("{0}{1}\n{2}\n{0}", fence_for(shown, 3), language, shown);
}

std::string code_block(std::string_view line, std::string_view language) {
  return code_block(std::vector{std::string(line)}, language);
}

std::string op_documentation(std::string_view text) {
  auto lines = std::views::split(text, '\n');
  std::size_t indent = std::string_view::npos;
  for (const auto line : lines) indent = std::min(indent, std::string_view(line).find_first_not_of(' '));
  std::string result;
  for (const auto line : lines) {
    if (line.size() > indent) result += std::string_view(line).substr(indent);
    if (!result.empty()) result += '\n';
  }
  return result.substr(0, result.find_last_not_of('\n') + 1);
}

}  // namespace graphlens::lsp
