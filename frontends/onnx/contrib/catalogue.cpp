#include "frontends/onnx/contrib/catalogue.h"

#include <algorithm>
#include <array>
#include <mutex>
#include <utility>

#include "frontends/onnx/contrib/rules.h"

namespace graphlens::onnx {
namespace {

constexpr auto signatures = std::to_array<Signature>({
#include "frontends/onnx/contrib/signatures.inc"
});
static_assert(std::ranges::is_sorted(signatures, {}, &Signature::key));

/// These draw random numbers, or run what the graph does not show.
constexpr auto impure_ops = std::to_array<std::string_view>(
    {"BiasDropout", "BitmaskBiasDropout", "BitmaskDropout", "EPContext", "Sampling", "Snpe"});

struct Item {
  std::string_view name;
  char mark = 0;
  std::string_view type;
};

/// Takes what comes before the separator off `text`.
std::string_view take(std::string_view& text, char separator) {
  const std::string_view first = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(first.size() + 1, text.size()));
  return first;
}

std::vector<Item> items_of(std::string_view list) {
  std::vector<Item> items;
  while (!list.empty()) {
    Item item{.type = take(list, ' ')};
    item.name = take(item.type, ':');
    if (std::string_view("?*+").contains(item.name.back())) {
      item.mark = item.name.back();
      item.name.remove_suffix(1);
    }
    items.push_back(item);
  }
  return items;
}

TypeParameter type_parameter_of(Item item) {
  TypeParameter parameter{.name = std::string(item.name)};
  while (!item.type.empty()) {
    if (const auto dtype = dtype_named(take(item.type, ','))) parameter.allowed.tensors.insert(*dtype);
  }
  return parameter;
}

Port port_of(const Item& item, std::span<const TypeParameter> parameters) {
  Port port{.name = std::string(item.name), .is_homogeneous = item.mark != '+'};
  if (item.mark != 0) port.kind = item.mark == '?' ? PortKind::optional : PortKind::variadic;
  port.type_parameter = std::ranges::find(parameters, item.type, &TypeParameter::name) - parameters.begin();
  return port;
}

AttributeSchema attribute_of(const Item& item) {
  constexpr auto kinds =
      std::to_array<std::pair<std::string_view, AttributeKind>>({{"int", AttributeKind::integer},
                                                                 {"float", AttributeKind::real},
                                                                 {"string", AttributeKind::string},
                                                                 {"tensor", AttributeKind::tensor},
                                                                 {"graph", AttributeKind::graph}});
  AttributeSchema attribute{.name = std::string(item.name), .is_required = item.mark == 0};
  for (const auto& [word, kind] : kinds) {
    if (item.type.starts_with(word)) attribute.type = {.kind = kind, .is_list = item.type != word};
  }
  return attribute;
}

}  // namespace

OpSchema schema_of(const Signature& signature) {
  OpSchema schema{.domain = std::string(signature.domain),
                  .name = std::string(signature.name),
                  .is_open = true,
                  .is_pure = !std::ranges::contains(impure_ops, signature.name)};
  for (const Item& item : items_of(signature.type_parameters))
    schema.type_parameters.push_back(type_parameter_of(item));
  for (const Item& item : items_of(signature.inputs))
    schema.inputs.push_back(port_of(item, schema.type_parameters));
  for (const Item& item : items_of(signature.outputs))
    schema.outputs.push_back(port_of(item, schema.type_parameters));
  for (const Item& item : items_of(signature.attributes)) schema.attributes.push_back(attribute_of(item));
  // The blocked layouts of com.microsoft.nchwc depend on the processor, so its ops have no rules.
  if (signature.domain != "com.microsoft.nchwc") {
    if (const contrib::Rule rule = contrib::find_rule(signature.name)) schema.infer = rule;
  }
  return schema;
}

const OpSchema* find_runtime_op(std::string_view domain, std::string_view op) {
  const auto* found = std::ranges::lower_bound(signatures, std::pair(domain, op), {}, &Signature::key);
  if (found == signatures.end() || found->key() != std::pair(domain, op)) return nullptr;

  struct Slot {
    std::once_flag built;
    OpSchema schema;
  };
  // Never destroyed, since a thread may still be analysing when the program ends.
  static auto* const slots = new std::array<Slot, signatures.size()>();
  Slot& slot = (*slots)[static_cast<std::size_t>(found - signatures.begin())];
  std::call_once(slot.built, [&] { slot.schema = schema_of(*found); });
  return &slot.schema;
}

std::vector<std::string_view> runtime_op_names(std::string_view domain) {
  std::vector<std::string_view> names;
  for (const Signature& signature : signatures) {
    if (signature.domain == domain) names.push_back(signature.name);
  }
  return names;
}

}  // namespace graphlens::onnx
