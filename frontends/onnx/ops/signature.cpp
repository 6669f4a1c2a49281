#include "frontends/onnx/ops/signature.h"

#include <algorithm>
#include <array>

#include "core/support/parsing.h"

namespace graphlens::onnx {
namespace {

struct SignatureItem {
  std::string_view name;
  char mark = 0;
  std::string_view type;
};

/// Takes what comes before the separator off `text`.
std::string_view take_until(std::string_view& text, char separator) {
  const std::string_view first = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(first.size() + 1, text.size()));
  return first;
}

std::vector<SignatureItem> items_of(std::string_view list) {
  std::vector<SignatureItem> items;
  while (!list.empty()) {
    SignatureItem item{.type = take_until(list, ' ')};
    item.name = take_until(item.type, ':');
    if (std::string_view("?*+~").contains(item.name.back())) {
      item.mark = item.name.back();
      item.name.remove_suffix(1);
    }
    items.push_back(item);
  }
  return items;
}

Type parse_type(std::string_view text) {
  const std::string_view word = take_until(text, '/');
  if (word == "seq") return Type::holding(TypeKind::sequence, parse_type(text));
  if (word == "optional") return Type::holding(TypeKind::optional, parse_type(text));
  if (word != "map") return Type::tensor(dtype_named(word).value_or(DType::unknown));
  const DType key = parse_type(take_until(text, '/')).dtype;
  Type map = Type::holding(TypeKind::map, parse_type(text));
  map.dtype = key;
  return map;
}

TypeSet parse_type_set(std::string_view text) {
  TypeSet set;
  while (!text.empty()) {
    Type type = parse_type(take_until(text, ','));
    if (type.is_tensor()) {
      set.tensors.insert(type.dtype);
    } else {
      set.containers.push_back(std::move(type));
    }
  }
  return set;
}

Port parse_port(const SignatureItem& item, std::vector<TypeParameter>& parameters) {
  Port port{.name = std::string(item.name),
            .is_homogeneous = item.mark != '+' && item.mark != '~',
            .least = item.mark == '~' ? 0U : 1U};
  if (item.mark != 0) port.kind = item.mark == '?' ? PortKind::optional : PortKind::variadic;
  auto parameter = std::ranges::find(parameters, item.type, &TypeParameter::name);
  // A port that names a dtype outright is tied to no other.
  if (parameter == parameters.end())
    parameter = parameters.insert(parameter, {"", parse_type_set(item.type)});
  port.type_parameter = parameter - parameters.begin();
  return port;
}

AttributeSchema parse_attribute(const SignatureItem& item) {
  using enum AttributeKind;
  constexpr auto kinds =
      std::to_array<std::pair<std::string_view, AttributeKind>>({{"int", integer},
                                                                 {"float", real},
                                                                 {"string", string},
                                                                 {"tensor", tensor},
                                                                 {"graph", graph},
                                                                 {"sparse_tensor", sparse_tensor},
                                                                 {"type_proto", type}});
  AttributeSchema attribute{.name = std::string(item.name), .is_required = item.mark == 0};
  std::string_view rest = item.type;
  const std::string_view type_name = take_until(rest, '=');
  attribute.default_value = rest;
  for (const auto& [word, kind] : kinds) {
    if (type_name.starts_with(word)) attribute.type = {.kind = kind, .is_list = type_name != word};
  }
  return attribute;
}

}  // namespace

OpSchema parse_signature(const Signature& signature, std::span<const std::string_view> type_sets) {
  OpSchema schema{.domain = std::string(signature.domain),
                  .name = std::string(signature.name),
                  .since_version = signature.since_version};
  for (const SignatureItem& item : items_of(signature.type_parameters)) {
    const auto number = parse_number<std::size_t>(item.type);
    schema.type_parameters.push_back(
        {std::string(item.name), parse_type_set(number ? type_sets[*number] : item.type)});
  }
  for (const SignatureItem& item : items_of(signature.inputs))
    schema.inputs.push_back(parse_port(item, schema.type_parameters));
  for (const SignatureItem& item : items_of(signature.outputs))
    schema.outputs.push_back(parse_port(item, schema.type_parameters));
  for (const SignatureItem& item : items_of(signature.attributes))
    schema.attributes.push_back(parse_attribute(item));
  return schema;
}

}  // namespace graphlens::onnx
