#include "core/config/op_reader.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "core/policy/declared_shapes.h"

namespace graphlens {
namespace {

struct DTypeFamily {
  std::string_view name;
  bool (*has)(DType);
};

constexpr bool is_any_float(DType dtype) {
  return is_float(dtype) || (dtype >= DType::float8_e4m3b11fnuz && dtype <= DType::hifloat4);
}

constexpr auto dtype_families = std::to_array<DTypeFamily>({
    {"floats", is_any_float},
    {"integers", is_integer},
    {"complex", is_complex},
    {"quantized", is_quantized},
    {"numbers",
     [](DType dtype) {
       return is_any_float(dtype) || is_integer(dtype) || is_complex(dtype) || is_quantized(dtype);
     }},
});

/// `also` is what else one word could have been.
TypeSet read_dtypes(const Entry& stated, std::vector<std::string_view> also = {}) {
  TypeSet allowed;
  for (const Entry& item : stated.items()) {
    const auto* family = std::ranges::find(dtype_families, item.string(), &DTypeFamily::name);
    if (const auto dtype = dtype_named(item.string())) {
      allowed.tensors.insert(*dtype);
    } else if (item.text == "any") {
      allowed.any = true;
    } else if (family != dtype_families.end()) {
      for (unsigned number = 1; number < dtype_count; ++number) {
        if (family->has(static_cast<DType>(number))) allowed.tensors.insert(static_cast<DType>(number));
      }
    } else {
      const std::string_view what = also.empty() ? "a dtype" : "a dtype, a symbol or an earlier input";
      also.append_range(dtype_names());
      for (const DTypeFamily& known : dtype_families) also.push_back(known.name);
      item.fail(not_among(item.text, what, also));
    }
  }
  if (!allowed.any && allowed.tensors.empty())
    stated.fail(fmt::format(R"('{}' is empty; write "any" to allow any dtype)", stated.key));
  return allowed;
}

AttributeSchema read_attribute_schema(const Entry& table) {
  constexpr auto names = std::to_array<std::string_view>(
      {"int", "ints", "float", "floats", "string", "strings", "bool", "bools", "dtype", "dtypes", "tensor",
       "tensors", "graph", "graphs", "shape", "shapes", "function", "functions", "int-lists"});
  constexpr std::array kinds{AttributeKind::integer,     AttributeKind::real,  AttributeKind::string,
                             AttributeKind::boolean,     AttributeKind::dtype, AttributeKind::tensor,
                             AttributeKind::graph,       AttributeKind::shape, AttributeKind::function,
                             AttributeKind::integer_list};
  table.allow_keys({"name", "type", "required", "default"});
  AttributeSchema attribute{.name = table.require("name").string(), .is_required = table.flag("required")};
  if (const Entry* type = table.find("type")) {
    const std::size_t chosen = type->choice("a type of attribute", names);
    attribute.type = {kinds[chosen / 2], names[chosen].ends_with('s')};
  }
  if (const Entry* fallback = table.find("default")) attribute.default_value = fallback->string();
  return attribute;
}

class OpReader {
 public:
  OpSchema read(const Entry& table) && {
    table.allow_keys({"name", "domain", "format", "doc", "symbols", "inputs", "outputs", "attributes",
                      "subgraphs", "pure", "open", "broadcasts", "accumulates", "stays-on-constants"});
    schema_.accumulates = table.flag("accumulates");
    schema_.is_pure = table.flag("pure");
    schema_.is_open = table.flag("open");
    schema_.stays_on_constants = table.flag("stays-on-constants");
    if (const Entry* doc = table.find("doc")) schema_.doc = doc->string();
    for (const Entry& attribute : table.items_at("attributes"))
      schema_.attributes.push_back(read_attribute_schema(attribute));
    for (const Entry& role : table.items_at("subgraphs")) schema_.subgraphs.push_back(role.string());
    if (const Entry* symbols = table.find("symbols")) {
      for (const Entry& symbol : symbols->table()) read_symbol(symbol);
    }
    named_symbols_ = schema_.type_parameters.size();

    DeclaredShapes shapes{.broadcasts = table.flag("broadcasts")};
    for (const Entry& port : table.items_at("inputs")) add_port(port, schema_.inputs);
    for (const Entry& port : table.items_at("outputs")) add_port(port, schema_.outputs);
    for (const Entry& port : table.items_at("inputs")) shapes.inputs.push_back(read_shape(port));
    for (const Entry& port : table.items_at("outputs")) shapes.outputs.push_back(read_shape(port));
    schema_.infer = std::move(shapes);
    for (std::uint32_t index = 0; index < named_symbols_; ++index) {
      TypeParameter& symbol = schema_.type_parameters[index];
      symbol.is_attribute =
          symbol.promotes.empty() && !std::ranges::contains(schema_.inputs, index, &Port::type_parameter);
    }
    return std::move(schema_);
  }

 private:
  [[nodiscard]] std::vector<std::string_view> symbol_names(std::size_t count) const {
    std::vector<std::string_view> names;
    for (const TypeParameter& symbol : std::span(schema_.type_parameters).first(count))
      names.emplace_back(symbol.name);
    return names;
  }

  /// Shapes find their ports by position, which a variadic port shifts for those after it.
  [[nodiscard]] DeclaredShapes::PortShape read_shape(const Entry& port) const {
    const auto shifts = [](const std::vector<Port>& ports) {
      return std::distance(std::ranges::find(ports, PortKind::variadic, &Port::kind), ports.end()) > 1;
    };
    const Entry* shape = port.find("shape");
    if (shape == nullptr) return std::nullopt;
    if (shifts(schema_.inputs) || shifts(schema_.outputs))
      shape->fail("'shape' cannot be used in an op that has a port after a variadic one");
    std::vector<ShapeFormula> formulas;
    for (const Entry& item : shape->items()) {
      const bool is_number = item.kind == Entry::Kind::integer;
      if (is_number && item.number < 0) item.fail(R"(a size cannot be negative; write "?" for any size)");
      const std::string text = is_number ? std::to_string(item.number) : item.string();
      auto formula = parse_shape_formula(text, schema_);
      if (!formula) item.fail(fmt::format("the shape '{}' {}", text, formula.error()));
      formulas.push_back(std::move(*formula));
    }
    return formulas;
  }

  void read_symbol(const Entry& entry) {
    TypeParameter symbol{.name = entry.key};
    if (entry.kind != Entry::Kind::table) {
      symbol.allowed = read_dtypes(entry);
    } else if (const Entry* list = entry.find("list")) {
      entry.allow_keys({"list"});
      symbol.allowed = read_dtypes(*list);
      symbol.is_list = true;
    } else {
      entry.allow_keys({"list", "promote"});
      symbol.allowed.any = true;
      for (const Entry& operand : entry.require("promote").list()) {
        const std::size_t position =
            operand.choice("an earlier symbol", symbol_names(schema_.type_parameters.size()));
        const bool is_list = schema_.type_parameters[position].is_list;
        if (!symbol.promotes.empty() && is_list != symbol.is_list)
          operand.fail("a list cannot be promoted with a single dtype");
        symbol.is_list = is_list;
        symbol.promotes.push_back(static_cast<std::uint32_t>(position));
      }
      if (symbol.promotes.size() < 2) entry.fail("'promote' needs two symbols or more");
    }
    schema_.type_parameters.push_back(std::move(symbol));
  }

  std::uint32_t add_symbol(TypeSet allowed) {
    schema_.type_parameters.push_back({.allowed = std::move(allowed)});
    return static_cast<std::uint32_t>(schema_.type_parameters.size() - 1);
  }

  std::uint32_t symbol_of(const Entry& dtype) {
    if (dtype.kind != Entry::Kind::string) return add_symbol(read_dtypes(dtype));
    std::vector<std::string_view> names = symbol_names(named_symbols_);
    if (const auto found = std::ranges::find(names, dtype.text); found != names.end())
      return static_cast<std::uint32_t>(found - names.begin());
    for (Port& input : schema_.inputs) {
      names.emplace_back(input.name);
      if (input.name != dtype.text) continue;
      if (!input.type_parameter) input.type_parameter = add_symbol({.any = true});
      return *input.type_parameter;
    }
    return add_symbol(read_dtypes(dtype, std::move(names)));
  }

  void add_port(const Entry& table, std::vector<Port>& ports) {
    table.allow_keys({"name", "dtype", "shape", "optional", "variadic", "count"});
    Port port{.name = table.require("name").string()};
    if (std::ranges::contains(ports, port.name, &Port::name))
      table.fail(fmt::format("two {} are named '{}'", table.key, port.name));
    if (table.flag("optional")) port.kind = PortKind::optional;
    if (table.flag("variadic")) {
      port.kind = PortKind::variadic;
      port.least = table.flag("optional") ? 0 : 1;
    }
    if (const Entry* count = table.find("count")) port.count_attribute = count->string();
    if (const Entry* dtype = table.find("dtype")) port.type_parameter = symbol_of(*dtype);
    const bool is_list = port.type_parameter && schema_.type_parameters[*port.type_parameter].is_list;
    if (is_list && port.kind != PortKind::variadic)
      table.fail(fmt::format("'{}' has a list of dtypes, so it must be variadic", port.name));
    port.is_homogeneous = port.kind != PortKind::variadic || (port.type_parameter && !is_list);
    ports.push_back(std::move(port));
  }

  OpSchema schema_;
  std::size_t named_symbols_ = 0;
};

}  // namespace

OpSchema read_op_schema(const Entry& table) { return OpReader().read(table); }

}  // namespace graphlens
