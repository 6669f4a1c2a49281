#include "daemon/config/custom_op.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "core/config/port_shape.h"
#include "core/ops/dialect.h"
#include "frontends/formats.h"

namespace graphlens {
namespace {

AttributeSchema read_attribute(const Entry& table) {
  constexpr auto names = std::to_array<std::string_view>(
      {"int", "ints", "float", "floats", "string", "strings", "tensor", "tensors", "graph", "graphs", "bool",
       "bools", "dtype", "dtypes", "shape", "shapes", "function", "functions"});
  constexpr std::array kinds{AttributeKind::integer, AttributeKind::real,  AttributeKind::string,
                             AttributeKind::tensor,  AttributeKind::graph, AttributeKind::boolean,
                             AttributeKind::dtype,   AttributeKind::shape, AttributeKind::function};
  table.allow_keys({"name", "type", "required"});
  AttributeSchema attribute{.name = table.require("name").string(), .is_required = table.flag("required")};
  if (const Entry* type = table.find("type")) {
    const std::size_t chosen = type->choice("a type of attribute", names);
    attribute.type = {.kind = kinds[chosen / 2], .is_list = chosen % 2 == 1};
  }
  return attribute;
}

std::uint32_t add_type_parameter(OpSchema& schema, const std::string& name, TypeSet allowed) {
  schema.type_parameters.push_back({name, std::move(allowed)});
  return static_cast<std::uint32_t>(schema.type_parameters.size() - 1);
}

/// `dtype` lists the dtypes that the port takes, or names an earlier input whose type it shares.
std::uint32_t read_type(const Entry& port, OpSchema& schema) {
  const std::string& name = port.require("name").string();
  const Entry* stated = port.find("dtype");
  if (stated == nullptr) return add_type_parameter(schema, name, {.any = true});

  std::vector<std::string_view> known = dtype_names();
  if (stated->kind == Entry::Kind::string) {
    for (const Port& input : schema.inputs) {
      if (input.name == stated->text && input.type_parameter) return *input.type_parameter;
      known.emplace_back(input.name);
    }
  }
  TypeSet allowed;
  for (const Entry& item : stated->items()) {
    const auto dtype = dtype_named(item.string());
    if (!dtype)
      item.fail(not_among(item.text, &item == stated ? "a dtype or an earlier input" : "a dtype", known));
    allowed.tensors.insert(*dtype);
  }
  if (allowed.tensors.empty()) stated->fail("'dtype' is empty; leave it out to allow any");
  return add_type_parameter(schema, name, std::move(allowed));
}

void read_ports(std::span<const Entry> tables, OpSchema& schema, std::vector<Port>& ports) {
  for (const Entry& table : tables) {
    table.allow_keys({"name", "dtype", "shape", "optional", "variadic"});
    Port port{.name = table.require("name").string(), .type_parameter = read_type(table, schema)};
    if (std::ranges::contains(ports, port.name, &Port::name)) {
      table.fail(fmt::format("two {} are named '{}'", table.key, port.name));
    }
    if (table.flag("optional")) port.kind = PortKind::optional;
    if (table.flag("variadic")) {
      if (&table != &tables.back())
        table.fail(fmt::format("only the last of the {} may be variadic", table.key));
      port.kind = PortKind::variadic;
      port.least = table.flag("optional") ? 0 : 1;
      port.is_homogeneous = table.find("dtype") != nullptr;
    }
    ports.push_back(std::move(port));
  }
}

OpSchema read_common_op(const Entry& table) {
  table.allow_keys({"name", "format", "domain", "doc", "inputs", "outputs", "attributes"});
  // Nothing is known of what it does, so no pass may merge or fold it.
  OpSchema schema{.name = table.require("name").string(), .is_pure = false};
  if (const Entry* domain = table.find("domain"); domain != nullptr && domain->string() != "ai.onnx") {
    schema.domain = domain->text;
  }
  if (const Entry* doc = table.find("doc")) schema.doc = doc->string();
  for (const Entry& attribute : table.items_at("attributes"))
    schema.attributes.push_back(read_attribute(attribute));

  const auto inputs = table.require("inputs").items();
  const auto outputs = table.require("outputs").items();
  read_ports(inputs, schema, schema.inputs);
  read_ports(outputs, schema, schema.outputs);

  DeclaredShapes shapes;
  for (const Entry& port : inputs) shapes.inputs.push_back(read_port_shape(port, schema));
  for (const Entry& port : outputs) shapes.outputs.push_back(read_port_shape(port, schema));
  schema.infer = std::move(shapes);
  return schema;
}

const Dialect& dialect_named(const Entry& format) {
  std::vector<std::string_view> names;
  for (const Frontend* frontend : frontends()) names.push_back(frontend->dialect().name());
  return formats()[format.choice("a format", names)].frontend->dialect();
}

}  // namespace

OpSchema read_custom_op(const Entry& table) {
  const Entry* format = table.find("format");
  if (format == nullptr) return read_common_op(table);
  const Dialect& dialect = dialect_named(*format);
  std::optional<OpSchema> own = dialect.read_op(table);
  OpSchema schema = own ? *std::move(own) : read_common_op(table);
  schema.format = dialect.name();
  if (!dialect.wiring_rules().has_opsets) schema.since_version = 0;
  return schema;
}

}  // namespace graphlens
