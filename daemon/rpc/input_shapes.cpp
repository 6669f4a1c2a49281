#include "daemon/rpc/input_shapes.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <map>
#include <nlohmann/json.hpp>
#include <ranges>

#include "protocol/error.h"

namespace graphlens {
namespace {

constexpr std::string_view field = "inputShapes";

std::string_view trimmed(std::string_view text) {
  while (text.starts_with(' ')) text.remove_prefix(1);
  while (text.ends_with(' ')) text.remove_suffix(1);
  return text;
}

bool is_symbol(std::string_view text) {
  const auto is_part = [](unsigned char byte) {
    return std::isalnum(byte) != 0 || byte == '_' || byte >= 0x80;
  };
  return !text.empty() && std::isdigit(static_cast<unsigned char>(text.front())) == 0 &&
         std::ranges::all_of(text, is_part);
}

Dim parse_dim(std::string_view input, std::string_view text) {
  if (text == "?") return {};
  if (is_symbol(text)) return Dim::symbol(text);
  std::int64_t size = 0;
  const char* const last = std::to_address(text.end());
  const auto [end, error] = std::from_chars(std::to_address(text.begin()), last, size);
  if (error == std::errc() && end == last && size >= 0) return size;
  throw RpcError(
      ErrorCode::invalid_params,
      fmt::format("'{}' in the input shape of '{}' is not a size, a symbol or '?'; write a shape as "
                  "in batch,3,224,224",
                  text, input));
}

Dims parse_dims(std::string_view input, std::string_view text) {
  text = trimmed(text);
  if (text.starts_with('[') && text.ends_with(']')) text = text.substr(1, text.size() - 2);
  Dims dims;
  for (const auto part : std::views::split(text, ','))
    dims.push_back(parse_dim(input, trimmed(std::string_view(part))));
  return dims;
}

Dims dims_in(std::string_view input, const Json& shape) {
  if (shape.is_string()) return parse_dims(input, shape.get<std::string>());
  if (!shape.is_array()) Params::reject(field, fmt::format("must give '{}' an array of dimensions", input));
  Dims dims;
  for (const Json& dim : shape) {
    dims.push_back(
        dim.is_null() ? Dim() : parse_dim(input, dim.is_string() ? dim.get<std::string>() : serialize(dim)));
  }
  return dims;
}

}  // namespace

std::vector<InputShape> input_shapes_in(const Params& params) {
  std::map<std::string, Dims> by_name;
  if (const Json* shapes = params.find(field); shapes != nullptr && shapes->is_object()) {
    for (const auto& [name, shape] : shapes->items()) by_name[name] = dims_in(name, shape);
  } else {
    for (const std::string& text : params.texts(field)) {
      const std::size_t sign = text.rfind('=');
      if (sign == std::string::npos) {
        throw RpcError(ErrorCode::invalid_params,
                       fmt::format("the input shape '{}' must be NAME=DIMS, as in image=1,3,224,224", text));
      }
      const std::string name = text.substr(0, sign);
      by_name[name] = parse_dims(name, std::string_view(text).substr(sign + 1));
    }
  }

  std::vector<InputShape> shapes;
  shapes.reserve(by_name.size());
  for (auto& [name, dims] : by_name) shapes.push_back({.name = name, .dims = std::move(dims)});
  return shapes;
}

}  // namespace graphlens
