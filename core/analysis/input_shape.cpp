#include "core/analysis/input_shape.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <ranges>

#include "core/index/interface.h"
#include "core/ir/port_name.h"
#include "core/support/parsing.h"
#include "core/support/spelling.h"

namespace graphlens {
namespace {

bool is_symbol(std::string_view text) {
  const auto is_letter = [](unsigned char letter) { return std::isalnum(letter) != 0 || letter == '_'; };
  return !text.empty() && std::isdigit(static_cast<unsigned char>(text.front())) == 0 &&
         std::ranges::all_of(text, is_letter);
}

Dim parse_dim(std::string_view text, std::string_view input) {
  text = trimmed(text);
  if (is_symbol(text)) return Dim::symbol(text);
  // Many tools write an open size so.
  if (text == "-1") return {};
  if (const auto size = parse_number<std::int64_t>(text); size && *size >= 0) return *size;
  throw OptionError(
      fmt::format("a dimension of '{}' must be a number from 0 up, -1 for an open size, or a name such as "
                  "batch, not '{}'",
                  input, text));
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

bool only_binds(const Shape& stated, const Dims& dims) {
  const auto allows = [](const Dim& was, const Dim& is) { return !was.is_number() || was == is; };
  return !stated || std::ranges::equal(*stated, dims, allows);
}

ValueId find_input(const Index& index, std::string_view name) {
  for (const ValueId input : inputs_of(index, main_graph)) {
    const ValueEntry& entry = index[input];
    if (entry.name == name) return input;
    const PortName port = split_port(name);
    if (entry.producer && port.port == 0 && index[entry.producer].name == port.node) return input;
  }
  // A signature knows an input by its key.
  for (const ModelSignature& signature : index.model().signatures) {
    for (const Declaration& entry : signature.inputs) {
      const ValueId value = entry.alias == name ? index.value_of(entry) : ValueId();
      if (value && index[value].producer && index.role(index[value].producer) == NodeRole::input)
        return value;
    }
  }
  return {};
}

ValueId require_input(const Index& index, std::string_view name) {
  if (const ValueId input = find_input(index, name)) return input;
  constexpr std::size_t most_listed = 8;
  const std::vector<ValueId> inputs = inputs_of(index, main_graph);
  Speller speller(name);
  std::string names;
  for (std::size_t position = 0; position < inputs.size(); ++position) {
    const Name input = index[inputs[position]].name;
    speller.consider(input.text());
    if (position < most_listed)
      names += fmt::format("{}'{}'", names.empty() ? "; its inputs are " : ", ", input);
  }
  if (inputs.size() > most_listed) names += " and more";
  throw OptionError(fmt::format("the model has no input '{}'{}", name,
                                speller.nearest().empty() ? names : did_you_mean(speller)));
}

Type stated_input_type(const Index& index, ValueId input) {
  const ValueEntry& entry = index[input];
  if (entry.producer) {
    for (const Attribute& attribute : index[entry.producer].attributes) {
      if (attribute.type == AttributeType{AttributeKind::shape} && attribute.types().size() == 1)
        return type_of(attribute.types().front());
    }
  }
  return entry.declaration != nullptr ? type_of(entry.declaration->type) : Type();
}

void check_given_shapes(const Analysis& analysis, std::vector<Diagnostic>& found) {
  const Index& index = analysis.index();
  const auto allows = [](const Dim& stated, const Dim& given) {
    return !stated.is_number() || given == Dim() || stated == given;
  };
  for (const InputShape& given : analysis.options().input_shapes) {
    const ValueId input = find_input(index, given.name);
    Type stated = input ? stated_input_type(index, input) : Type();
    if (!stated.shape || std::ranges::equal(*stated.shape, given.dims, allows)) continue;
    stated.dtype = analysis.type(input).dtype;
    found.push_back({.code = Code::shape_mismatch,
                     .severity = Severity::warning,
                     .at = at_value(index, input),
                     .message = fmt::format("input '{}' is declared as {}, so a runtime will refuse {}",
                                            given.name, stated, analysis.type(input)),
                     .help = "The model was checked as if it declared that shape. The pass set-input-shapes "
                             "writes such a model."});
  }
}

}  // namespace graphlens
