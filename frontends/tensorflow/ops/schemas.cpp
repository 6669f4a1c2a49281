#include "frontends/tensorflow/ops/schemas.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <mutex>
#include <string>
#include <utility>

#include "core/support/spelling.h"
#include "frontends/tensorflow/ops/roles.h"
#include "frontends/tensorflow/ops/rules.h"
#include "frontends/tensorflow/ops/verify.h"

namespace graphlens::tensorflow {
namespace {

/// Up to this version, a Placeholder's shape of no axes meant an unknown rank.
constexpr std::int64_t last_producer_without_scalar_placeholders = 21;

std::string default_text(const Attribute& value) {
  std::vector<std::string> items;
  for (std::size_t position = 0; position < value.size(); ++position) {
    switch (value.type.kind) {
      case AttributeKind::boolean: items.push_back(fmt::to_string(value.integers()[position] != 0)); break;
      case AttributeKind::integer: items.push_back(fmt::to_string(value.integers()[position])); break;
      case AttributeKind::real: items.push_back(fmt::to_string(value.reals()[position])); break;
      case AttributeKind::string: items.push_back(fmt::format("{:?}", value.strings()[position])); break;
      case AttributeKind::dtype: items.emplace_back(name_of(value.dtype(position))); break;
      default: {
        const Shape shape = type_of(value.types()[position]).shape;
        items.push_back(shape ? to_string(*shape) : "?");
      }
    }
  }
  const std::string text = fmt::to_string(fmt::join(items, ", "));
  return value.type.is_list ? "[" + text + "]" : text;
}

std::string allowed_text(const AttrDef& def) {
  if (!def.allowed_dtypes.empty()) return format_as(def.allowed_dtypes);
  if (!def.allowed_strings.empty()) return fmt::to_string(fmt::join(def.allowed_strings, ", "));
  return def.minimum ? fmt::format("at least {}{}", *def.minimum, def.type.is_list ? " long" : "") : "";
}

std::uint32_t type_parameter_of(const ArgDef& port, OpSchema& schema) {
  const AttrDef* attribute = port.type_attribute;
  const std::string_view name = attribute != nullptr ? attribute->name : name_of(port.dtype);
  std::vector<TypeParameter>& parameters = schema.type_parameters;
  const auto position = static_cast<std::uint32_t>(std::ranges::find(parameters, name, &TypeParameter::name) -
                                                   parameters.begin());
  if (position == parameters.size()) {
    const DTypeSet dtypes = attribute != nullptr ? attribute->allowed_dtypes : DTypeSet{port.dtype};
    parameters.push_back({.name = std::string(name),
                          .allowed = {.any = dtypes.empty(), .tensors = dtypes},
                          .is_list = attribute != nullptr && attribute->type.is_list});
  }
  return position;
}

std::vector<Port> ports_of(std::span<const ArgDef> defs, OpSchema& schema) {
  std::vector<Port> ports;
  for (const ArgDef& def : defs) {
    Port& port = ports.emplace_back(std::string(def.name));
    port.type_parameter = type_parameter_of(def, schema);
    if (def.type_attribute != nullptr) port.type_attribute = def.type_attribute->name;
    if (!def.is_list()) continue;
    const AttrDef& counter = def.number_attribute != nullptr ? *def.number_attribute : *def.type_attribute;
    port.kind = PortKind::variadic;
    port.is_homogeneous = def.number_attribute != nullptr;
    port.least = static_cast<std::uint32_t>(counter.minimum.value_or(0));
    port.count_attribute = counter.name;
  }
  return ports;
}

OpSchema schema_of(const OpDef& def, ShapeRule rule) {
  OpSchema schema{.name = std::string(def.name), .since_version = 0};
  schema.inputs = ports_of(def.inputs, schema);
  schema.outputs = ports_of(def.outputs, schema);
  for (const AttrDef& attribute : def.attributes) {
    schema.attributes.push_back({.name = std::string(attribute.name),
                                 .type = attribute.type,
                                 .is_required = attribute.is_required,
                                 .default_value = attribute.fallback ? default_text(*attribute.fallback) : "",
                                 .allowed = allowed_text(attribute)});
  }
  schema.is_pure = is_pure(def);
  schema.stays_on_constants =
      def.name.starts_with("FakeQuant") || def.name.contains("Dequantize") || def.name == "Identity";
  schema.verifies_itself = true;
  if (def.name == "PartitionedCall" || def.name == "StatefulPartitionedCall") schema.callee_attribute = "f";
  schema.infer = [&def, rule](OpContext& op) { verify_and_infer(op, def, rule); };
  return schema;
}

/// An op that a pass brought in from another format lists its outputs' dtypes.
void take_listed_dtypes(OpContext& op) {
  const Attribute* dtypes = op.attribute("_output_types");
  for (std::size_t slot = 0; dtypes != nullptr && slot < op.output_count(); ++slot)
    op.output(slot).type = Type::tensor(dtypes->dtype(slot));
}

bool makes_dataset(const OpDef& def) {
  return def.name.contains("Dataset") && def.outputs.size() == 1 && def.outputs.front().name == "handle";
}

ShapeRule rule_of(const OpDef& def) { return makes_dataset(def) ? infer_scalars : find_rule(def.name); }

struct BuiltSchemas {
  std::mutex mutex;
  /// By op, and by whether it is read in its old meaning.
  std::map<std::pair<const OpDef*, bool>, OpSchema> registered;
  OpSchema lowered{.domain = std::string(lowered_domain),
                   .since_version = 0,
                   .is_open = true,
                   .is_pure = false,
                   .infer = take_listed_dtypes,
                   .verifies_itself = true};
};

OpProblem unregistered_op(std::string_view name) {
  Speller speller(name);
  for (const std::string_view known : op_names()) speller.consider(known);
  return {.message = fmt::format(
              "uses an op that TensorFlow {} does not register and the graph's library does not define{}",
              catalogue_release(), did_you_mean(speller)),
          .help =
              "If a plug-in provides it, declare it in graphlens.toml. If it is a function, the library was "
              "dropped."};
}

}  // namespace

OpLookup find_op(std::string_view domain, std::string_view name, std::int64_t producer) {
  // Never freed: a thread may still be analysing while the program exits.
  static BuiltSchemas& built = *new BuiltSchemas;
  if (domain == lowered_domain) return {&built.lowered};
  const OpDef* def = find_op_def(name);
  if (def == nullptr) return {.problem = unregistered_op(name)};

  const bool is_old = name == "Placeholder" && producer <= last_producer_without_scalar_placeholders;
  const std::scoped_lock lock(built.mutex);
  const auto [entry, is_new] = built.registered.try_emplace({def, is_old});
  if (is_new) entry->second = schema_of(*def, is_old ? infer_from_old_shape_attribute : rule_of(*def));
  OpLookup found{&entry->second};
  if (def->removed_in > 0 && producer >= def->removed_in) {
    found.problem = {
        .code = Code::opset_mismatch,
        .message = fmt::format(
            "uses an op that was removed in version {} of GraphDef, and this graph has version {}",
            def->removed_in, producer),
        .help = def->replacement.empty() ? "" : fmt::format("Use {}.", def->replacement)};
  }
  return found;
}

}  // namespace graphlens::tensorflow
