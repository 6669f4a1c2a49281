#include "core/analysis/size_symbols.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <map>
#include <ranges>
#include <set>
#include <unordered_map>
#include <utility>

#include "core/analysis/input_shape.h"
#include "core/index/interface.h"
#include "core/ops/dialect.h"
#include "core/support/parsing.h"

namespace graphlens {
namespace {

/// Conditions read as Python, so a symbol must be a name there.
std::string to_identifier(std::string_view text) {
  constexpr auto reserved = std::to_array<std::string_view>(
      {"False",    "None",   "True",   "and",  "as",     "assert", "async",   "await",    "break", "class",
       "continue", "def",    "del",    "elif", "else",   "except", "finally", "for",      "from",  "global",
       "if",       "import", "in",     "is",   "lambda", "max",    "min",     "nonlocal", "not",   "or",
       "pass",     "raise",  "return", "try",  "while",  "with",   "yield"});
  std::string name;
  bool is_parted = false;
  for (const char letter : text) {
    const bool is_kept = std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_';
    if (is_kept && is_parted && !name.empty()) name += '_';
    if (is_kept) name += letter;
    if (letter == '+' && !name.empty()) name += "_plus";
    is_parted = !is_kept;
  }
  if (name.empty() || std::isdigit(static_cast<unsigned char>(name.front())) != 0) name.insert(0, "size_");
  return std::ranges::contains(reserved, name) ? name + "_" : name;
}

/// Of a sum of products of numbers and these symbols.
Dim parse_meaning(std::string_view text, const std::map<std::string, std::size_t, std::less<>>& by_written,
                  const std::vector<SizeSymbol>& symbols) {
  Dim sum = 0;
  for (std::size_t start = 0; start < text.size();) {
    const std::size_t end = std::min(text.find_first_of("+-", start + 1), text.size());
    Dim term = text[start] == '-' ? -1 : 1;
    if (text[start] == '-' || text[start] == '+') ++start;
    for (const auto part : std::views::split(text.substr(start, end - start), '*')) {
      const std::string_view factor = trimmed(std::string_view(part));
      const auto named = by_written.find(factor);
      const auto number = parse_number<std::int64_t>(factor);
      term = term * (number                      ? Dim(*number)
                     : named != by_written.end() ? Dim::symbol(symbols[named->second].name)
                                                 : Dim());
    }
    sum = sum + term;
    start = end;
  }
  return sum.is_symbolic() ? sum : Dim();
}

std::vector<std::pair<ValueId, Dims>> shapes_of_inputs(const Index& index, const AnalysisOptions& options) {
  std::unordered_map<std::string_view, const Dims*> given;
  for (const InputShape& shape : options.input_shapes) given[shape.name] = &shape.dims;
  const std::vector<ValueId> inputs = inputs_of(index, main_graph);
  // An input may also go by its node's name, or by a signature's key.
  if (!inputs.empty() && index[inputs.back()].producer) {
    for (const InputShape& shape : options.input_shapes)
      given[index[require_input(index, shape.name)].name.text()] = &shape.dims;
  }
  std::vector<std::pair<ValueId, Dims>> shapes;
  for (const ValueId input : inputs) {
    const ValueEntry& entry = index[input];
    if (entry.is_ambiguous ||
        (entry.initializer != nullptr && !index.model().dialect->may_feed_initializers(index.model())))
      continue;
    const auto own = given.find(entry.name.text());
    if (Shape shape = own != given.end() ? *own->second : stated_input_type(index, input).shape)
      shapes.emplace_back(input, *std::move(shape));
  }
  return shapes;
}

}  // namespace

SizeSymbols find_size_symbols(const Index& index, const AnalysisOptions& options, bool by_name) {
  const auto shapes = shapes_of_inputs(index, options);
  // A size that is named with an identifier keeps it.
  std::set<std::string> taken;
  for (const Dim& dim : shapes | std::views::values | std::views::join) {
    if (by_name && dim.is_symbolic()) taken.insert(format_as(dim));
  }
  SizeSymbols found;
  std::map<std::string, std::size_t, std::less<>> by_written;
  const auto symbol_for = [&](const std::string& written, std::string_view input,
                              std::size_t axis) -> SizeSymbol& {
    if (const auto known = by_written.find(written); known != by_written.end())
      return found.symbols[known->second];
    if (!written.empty()) by_written.emplace(written, found.symbols.size());
    std::string name = to_identifier(written.empty() ? fmt::format("{}_{}", input, axis) : written);
    while (name != written && !taken.insert(name).second) name += fmt::format("_{}", found.symbols.size());
    return found.symbols.emplace_back(std::move(name), written);
  };
  for (const auto& [input, dims] : shapes) {
    if (std::ranges::all_of(dims, &Dim::is_number)) continue;
    OpenInput& open = found.inputs.emplace_back(std::string(index[input].name.text()), dims, dims);
    for (std::size_t axis = 0; axis < dims.size(); ++axis) {
      if (dims[axis].is_number()) continue;
      SizeSymbol& symbol =
          symbol_for(by_name && dims[axis].is_known() ? format_as(dims[axis]) : "", open.name, axis);
      symbol.places.push_back({input, axis});
      open.symbolic[axis] = Dim::symbol(symbol.name);
    }
  }
  for (SizeSymbol& symbol : found.symbols) {
    if (symbol.written.find_first_of("+-*") != std::string::npos)
      symbol.meaning = parse_meaning(symbol.written, by_written, found.symbols);
  }
  return found;
}

SizeSteps parse_size_range(std::string_view symbol, std::string_view text) {
  constexpr std::int64_t largest = std::int64_t{1} << 36U;
  const std::size_t dots = text.find("..");
  const std::size_t colon = dots != std::string_view::npos ? text.find(':', dots) : dots;
  const auto number = [](std::string_view digits) {
    return parse_number<std::int64_t>(trimmed(digits)).value_or(-1);
  };
  SizeSteps range{.first = number(text.substr(0, dots))};
  range.last = dots != std::string_view::npos ? number(text.substr(dots + 2, colon - dots - 2)) : range.first;
  if (colon != std::string_view::npos) range.step = number(text.substr(colon + 1));
  if (range.first < 0 || range.last < 0 || range.step < 1) {
    throw OptionError(fmt::format(
        "the size of '{}' must be a number such as 8, or a range such as 1..512 or 64..1024:32, not '{}'",
        symbol, text));
  }
  if (range.last < range.first)
    throw OptionError(fmt::format("the range '{}' of '{}' ends before it starts", text, symbol));
  if (std::max(range.last, range.step) > largest)
    throw OptionError(fmt::format("the size of '{}' is past the limit of {}", symbol, largest));
  range.last -= (range.last - range.first) % range.step;
  return range;
}

std::vector<AskedSize> parse_dims(std::string_view text) {
  std::vector<AskedSize> dims;
  for (const auto part : std::views::split(text, ',')) {
    const std::string_view item(part);
    const std::size_t equals = item.rfind('=');
    const std::string_view symbol = trimmed(item.substr(0, equals));
    if (equals == std::string_view::npos || symbol.empty())
      throw OptionError(fmt::format("sizes are written as batch=1,sequence=1..512, not as '{}'", text));
    dims.push_back({std::string(symbol), parse_size_range(symbol, item.substr(equals + 1))});
  }
  return dims;
}

}  // namespace graphlens
