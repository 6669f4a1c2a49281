#include "core/analysis/input_shape.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <ranges>

namespace graphlens {
namespace {

bool is_symbol(std::string_view text) {
  const auto is_letter = [](unsigned char letter) { return std::isalnum(letter) != 0 || letter == '_'; };
  return !text.empty() && std::isdigit(static_cast<unsigned char>(text.front())) == 0 &&
         std::ranges::all_of(text, is_letter);
}

Dim parse_dim(std::string_view text, std::string_view input) {
  while (text.starts_with(' ')) text.remove_prefix(1);
  while (text.ends_with(' ')) text.remove_suffix(1);
  if (is_symbol(text)) return Dim::symbol(text);
  std::int64_t size = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), size);
  if (error == std::errc() && end == text.data() + text.size() && size >= 0) return size;
  throw OptionError(fmt::format(
      "a dimension of '{}' must be a number from 0 up, or a name such as batch, not '{}'", input, text));
}

}  // namespace

InputShape parse_input_shape(std::string_view text) {
  const std::size_t equals = text.rfind('=');
  if (equals == std::string_view::npos || equals == 0) {
    throw OptionError(fmt::format("an input's shape is written as NAME=1,3,224,224, not as '{}'", text));
  }
  InputShape shape{.name = std::string(text.substr(0, equals))};
  for (const auto dim : std::views::split(text.substr(equals + 1), ',')) {
    shape.dims.push_back(parse_dim(std::string_view(dim), shape.name));
  }
  return shape;
}

}  // namespace graphlens
