#include "core/text/text_file.h"

#include <algorithm>
#include <utility>

#include "core/support/lines.h"

namespace graphlens {

TextFile::TextFile(std::string bytes) : bytes_(std::move(bytes)) {
  line_starts_.push_back(bytes_.size() - without_bom(bytes_).size());
  for (std::size_t at = 0; at < bytes_.size(); ++at) {
    if (ends_line(bytes_, at)) line_starts_.push_back(at + 1);
  }
}

std::string_view TextFile::line(std::uint32_t number) const {
  if (number == 0 || number > line_count()) return {};
  const std::size_t begin = line_starts_[number - 1];
  if (number == line_count()) return std::string_view(bytes_).substr(begin);
  std::string_view text = std::string_view(bytes_).substr(begin, line_starts_[number] - 1 - begin);
  if (text.ends_with('\r')) text.remove_suffix(1);
  return text;
}

TextPosition TextFile::end_of_line(std::uint32_t number) const {
  return {number, static_cast<std::uint32_t>(line(number).size() + 1)};
}

std::string_view TextFile::line_break() const {
  if (line_count() == 1) return "\n";
  return text().substr(0, line_starts_[1] - start()).substr(line(1).size());
}

std::size_t TextFile::offset_of(TextPosition position) const {
  if (position.line == 0) return start();
  if (position.line > line_count()) return bytes_.size();
  return line_starts_[position.line - 1] + before(position).size();
}

std::string_view TextFile::slice(const TextRange& range) const {
  const std::size_t begin = offset_of(range.begin);
  return std::string_view(bytes_).substr(begin, std::max(begin, offset_of(range.end)) - begin);
}

std::string_view TextFile::before(TextPosition position) const {
  return line(position.line).substr(0, std::max(position.column, 1U) - 1);
}

std::string_view TextFile::after(TextPosition position) const {
  return line(position.line).substr(before(position).size());
}

}  // namespace graphlens
