#include "core/io/frontend.h"

#include <algorithm>

#include "core/ir/byte_source.h"
#include "core/support/lines.h"

namespace graphlens {
namespace {

constexpr std::size_t longest_comment = 1UZ << 20U;

/// How many bytes are whole lines that are blank or comments. No binary format starts with a `#`.
std::size_t opening_comment_size(std::string_view bytes) {
  std::size_t size = 0;
  for (std::size_t at = bytes.size() - without_bom(bytes).size();;) {
    at = bytes.find_first_not_of(" \t\r\n", at);
    if (at == std::string_view::npos || bytes[at] != '#') return size;
    at = bytes.find('\n', at);
    if (at == std::string_view::npos) return bytes.size();
    size = at + 1;
  }
}

bool has_long_comment(std::string_view start) {
  return opening_comment_size(start) > Frontend::head_size / 4;
}

}  // namespace

std::string_view head_of(std::string_view bytes) {
  if (has_long_comment(bytes.substr(0, Frontend::head_size))) {
    const std::size_t comment = opening_comment_size(bytes.substr(0, longest_comment));
    if (comment < std::min(bytes.size(), longest_comment)) bytes.remove_prefix(comment);
  }
  return bytes.substr(0, Frontend::head_size);
}

std::string read_head(const ByteSource& source) {
  std::string start = read_range(source, {.offset = 0, .size = Frontend::head_size});
  if (!has_long_comment(start)) return start;
  return std::string(
      head_of(read_range(source, {.offset = 0, .size = longest_comment + Frontend::head_size})));
}

}  // namespace graphlens
