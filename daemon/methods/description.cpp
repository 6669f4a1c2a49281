#include "daemon/methods/description.h"

#include <fmt/format.h>

#include <array>
#include <cmath>
#include <nlohmann/json.hpp>
#include <utility>

#include "core/ir/description.h"
#include "core/types/fact.h"
#include "daemon/methods/convert.h"

namespace graphlens {
namespace {

template <class Items, class Convert>
Json array_of(const Items& items, Convert convert) {
  Json list = Json::array();
  for (const auto& item : items) list.push_back(convert(item));
  return list;
}

Json number_or_null(const std::optional<std::int64_t>& number) { return number ? Json(*number) : Json(); }

Json integers_json(std::span<const std::int64_t> integers) { return array_of(integers, std::identity()); }

Json reals_json(std::span<const float> reals) {
  return array_of(reals, [](float real) { return real_json(real); });
}

Json members_json(std::span<const Attribute> attributes) {
  Json members = Json::object();
  for (const Attribute& attribute : attributes)
    members.emplace(attribute.name.text(), attribute_value_json(attribute));
  return members;
}

Json ranges_json(std::span<const SizeRange> ranges) {
  return array_of(ranges, [](const SizeRange& range) { return Json::array({range.low, range.high}); });
}

Json attribute_items_json(const Attribute& attribute) {
  using enum AttributeKind;
  switch (attribute.type.kind) {
    case integer: return integers_json(attribute.integers());
    case real: return reals_json(attribute.reals());
    case string: return array_of(attribute.strings(), std::identity());
    case boolean: return array_of(attribute.integers(), [](std::int64_t truth) { return truth != 0; });
    case dtype:
      return array_of(attribute.integers(), [](std::int64_t code) {
        return type_json(Type::tensor(static_cast<DType>(code)))["dtype"];
      });
    case type:
      return array_of(attribute.types(), [](const DeclaredType& held) { return type_json(type_of(held)); });
    case shape:
      return array_of(attribute.types(),
                      [](const DeclaredType& held) { return type_json(type_of(held))["shape"]; });
    case bytes:
      return array_of(attribute.strings(),
                      [](std::string_view held) { return Json{{"bytes", held.size()}}; });
    case integer_list: return array_of(attribute.integer_lists(), integers_json);
    case real_list: return array_of(attribute.real_lists(), reals_json);
    case tensor:
    case sparse_tensor:
      return array_of(attribute.tensors(), [](const Tensor* held) { return type_json(fact_of(*held).type); });
    case function:
    case group:
      return array_of(attribute.groups(), [&](const AttributeGroup& held) {
        return Json{{attribute.type.kind == function ? "function" : "group", held.name.text()},
                    {"attributes", members_json(held.attributes)}};
      });
    case description:
      return array_of(attribute.descriptions(), [](const Declaration& held) {
        Json json = type_json(type_of(held.type));
        add_description(json, held);
        return json;
      });
    case graph:
    case undefined: break;
  }
  return Json::array();
}

}  // namespace

Json real_json(double real) {
  if (std::isnan(real)) return "NaN";
  if (std::isinf(real)) return real > 0 ? "Infinity" : "-Infinity";
  return real;
}

Json real_json(float real) { return real_json(std::strtod(fmt::to_string(real).c_str(), nullptr)); }

Json attribute_value_json(const Attribute& attribute) {
  if (!attribute.reference.empty()) return {{"reference", attribute.reference.text()}};
  Json items = attribute_items_json(attribute);
  if (attribute.type.is_list) return items;
  return items.empty() ? Json() : std::move(items.front());
}

void add_description(Json& json, const Declaration& port) {
  if (port.description == nullptr) return;
  const TensorDescription& description = *port.description;
  constexpr auto kinds = std::to_array<std::string_view>({"required", "optional", "dynamic"});
  Json origin = type_json(type_of(description.origin));
  json["portKind"] = kinds.at(std::to_underlying(description.kind));
  json["originDtype"] = std::move(origin["dtype"]);
  json["originShape"] = std::move(origin["shape"]);
  json["originLayout"] = name_json(description.origin.layout);
  json["shapeRange"] = ranges_json(description.shape_range);
  json["originShapeRange"] = ranges_json(description.origin_shape_range);
  json["offset"] = number_or_null(description.offset);
  json["attributes"] = members_json(description.attributes);
  if (!description.group.empty()) json["portGroup"] = description.group.text();
}

void add_placement(Json& json, const NodeDetails& details) {
  if (!details.device.empty()) json["device"] = details.device;
  if (!details.subgraph_names.empty())
    json["subgraphNames"] = array_of(details.subgraph_names, [](Name name) { return name.text(); });
  if (details.placement == nullptr) return;
  const Placement& placement = *details.placement;
  json["opId"] = placement.id;
  json["stream"] = placement.stream;
  json["attachedStreams"] = integers_json(placement.attached_streams);
  json["workspaces"] = array_of(placement.workspaces, [](const ScratchMemory& workspace) {
    return Json{{"offset", number_or_null(workspace.offset)}, {"bytes", number_or_null(workspace.size)}};
  });
}

}  // namespace graphlens
