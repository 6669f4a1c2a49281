#include "daemon/rpc/input_shapes.h"

#include <fmt/format.h>

#include <map>
#include <nlohmann/json.hpp>

#include "core/analysis/input_shape.h"
#include "core/analysis/size_symbols.h"

namespace graphlens {
namespace {

Dims shape_in(std::string_view field, std::string_view input, const Json& shape) {
  if (!shape.is_array()) Params::reject(field, fmt::format("must give '{}' an array of dimensions", input));
  Dims dims;
  for (const Json& dim : shape) {
    if (dim.is_null()) {
      dims.emplace_back();
      continue;
    }
    const auto size = whole_number(dim);
    const std::string text = dim.is_string() ? dim.get<std::string>() : serialize(size ? Json(*size) : dim);
    const InputShape parsed = parse_input_shape(fmt::format("{}={}", input, text));
    if (parsed.name != input || parsed.dims.size() != 1) {
      Params::reject(field, fmt::format("gives '{}' the dimension '{}', which is neither a size nor a symbol",
                                        input, text));
    }
    dims.push_back(parsed.dims.front());
  }
  return dims;
}

}  // namespace

std::vector<InputShape> input_shapes_in(const Params& params, std::string_view field) {
  std::map<std::string, Dims> by_name;
  if (const Json* shapes = params.find(field); shapes != nullptr && shapes->is_object()) {
    for (const auto& [name, shape] : shapes->items()) by_name[name] = shape_in(field, name, shape);
  } else {
    for (const std::string& text : params.texts(field)) {
      InputShape shape = parse_input_shape(text);
      if (by_name.try_emplace(shape.name, shape.dims).first->second != shape.dims)
        throw OptionError(fmt::format("input '{}' is given two different shapes", shape.name));
    }
  }

  std::vector<InputShape> shapes;
  shapes.reserve(by_name.size());
  for (auto& [name, dims] : by_name) shapes.push_back({.name = name, .dims = std::move(dims)});
  return shapes;
}

std::vector<AskedSize> dims_in(const Params& params) {
  std::map<std::string, SizeSteps> by_symbol;
  if (const Json* dims = params.find("dims"); dims != nullptr && dims->is_object()) {
    for (const auto& [symbol, sizes] : dims->items()) {
      const auto size = whole_number(sizes);
      by_symbol[symbol] = parse_size_range(
          symbol, sizes.is_string() ? sizes.get<std::string>() : serialize(size ? Json(*size) : sizes));
    }
  } else {
    for (const std::string& text : params.texts("dims")) {
      for (const auto& [symbol, range] : parse_dims(text)) {
        if (by_symbol.try_emplace(symbol, range).first->second != range)
          throw OptionError(fmt::format("the size '{}' is given twice, differently", symbol));
      }
    }
  }
  std::vector<AskedSize> dims;
  dims.reserve(by_symbol.size());
  for (const auto& [symbol, range] : by_symbol) dims.push_back({symbol, range});
  return dims;
}

}  // namespace graphlens
