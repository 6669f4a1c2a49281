#include "frontends/onnx/ops/catalogue.h"

#include <onnx/defs/schema.h>

#include <algorithm>
#include <array>
#include <map>
#include <mutex>
#include <set>

#include "core/diagnostics/quirks.h"
#include "core/support/spelling.h"
#include "frontends/onnx/contrib/catalogue.h"
#include "frontends/onnx/dtypes.h"
#include "frontends/onnx/ops/libonnx_inference.h"
#include "frontends/onnx/ops/libonnx_types.h"
#include "frontends/onnx/ops/rules.h"
#include "frontends/onnx/versions.h"

namespace graphlens::onnx {
namespace {

namespace pb = ::onnx;

/// Ops that early versions had on trial. ONNX has dropped their schemas, and its checker lets them pass.
constexpr auto experimental_ops = std::to_array<std::string_view>(
    {"ATen", "Affine", "ConstantFill", "Crop", "DynamicSlice", "GRUUnit", "GivenTensorFill", "ImageScaler",
     "ParametricSoftplus", "Scale", "ScaledTanh"});

const pb::OpSchema* libonnx_schema(std::string_view domain, std::string_view op, std::int64_t version) {
  return pb::OpSchemaRegistry::Schema(std::string(op),
                                      static_cast<int>(std::clamp<std::int64_t>(version, 0, INT32_MAX)),
                                      std::string(domain));
}

/// Oldest first.
std::vector<const pb::OpSchema*> all_versions(std::string_view domain, std::string_view op) {
  std::vector<const pb::OpSchema*> versions;
  for (const auto* schema = libonnx_schema(domain, op, INT32_MAX); schema != nullptr;
       schema = libonnx_schema(domain, op, schema->since_version() - 1)) {
    versions.insert(versions.begin(), schema);
  }
  return versions;
}

TypeSet type_set_of(const pb::DataTypeSet& members) {
  TypeSet set;
  for (const pb::DataType member : members) {
    Type type = type_named(*member);
    if (type.is_tensor()) {
      set.tensors.insert(type.dtype);
    } else {
      set.containers.push_back(std::move(type));
    }
  }
  return set;
}

std::vector<Port> ports_of(const std::vector<pb::OpSchema::FormalParameter>& formals,
                           const pb::OpSchema& source, OpSchema& schema) {
  std::vector<Port> ports;
  for (const auto& formal : formals) {
    auto& parameters = schema.type_parameters;
    // A port that names a type outright is tied to no other.
    const bool is_shared = source.typeConstraintMap().contains(formal.GetTypeStr());
    auto parameter = is_shared ? std::ranges::find(parameters, formal.GetTypeStr(), &TypeParameter::name)
                               : parameters.end();
    if (parameter == parameters.end())
      parameter = parameters.insert(parameter, {formal.GetTypeStr(), type_set_of(formal.GetTypes())});
    const PortKind single =
        formal.GetOption() == pb::OpSchema::Optional ? PortKind::optional : PortKind::required;
    ports.push_back({.name = formal.GetName(),
                     .kind = formal.GetOption() == pb::OpSchema::Variadic ? PortKind::variadic : single,
                     .type_parameter = static_cast<std::uint32_t>(parameter - parameters.begin()),
                     .is_homogeneous = formal.GetIsHomogeneous(),
                     .least = static_cast<std::uint32_t>(formal.GetMinArity())});
  }
  return ports;
}

OpSchema convert(const pb::OpSchema& source, bool is_open) {
  OpSchema schema{.domain = source.domain(),
                  .name = source.Name(),
                  .since_version = source.since_version(),
                  .doc = source.doc() != nullptr ? source.doc() : "",
                  .is_open = is_open};
  schema.inputs = ports_of(source.inputs(), source, schema);
  schema.outputs = ports_of(source.outputs(), source, schema);
  for (const auto& [name, attribute] : source.attributes()) {
    schema.attributes.push_back({name, attribute_type_from_code(attribute.type), attribute.required});
  }
  std::ranges::sort(schema.attributes, {}, &AttributeSchema::name);
  if (source.has_type_and_shape_inference_function())
    schema.infer = [&source](OpContext& op) { infer_with_libonnx(source, op); };
  add_own_knowledge(schema);
  return schema;
}

const OpSchema* schema_of(const pb::OpSchema& source, bool is_open) {
  static std::mutex mutex;
  // Never freed: worker threads may still use schemas while the process exits.
  static auto& converted = *new std::map<std::pair<const pb::OpSchema*, bool>, OpSchema>();
  const std::scoped_lock lock(mutex);
  const auto [entry, is_new] = converted.try_emplace({&source, is_open});
  if (is_new) entry->second = convert(source, is_open);
  return &entry->second;
}

std::string suggest_op(std::string_view domain, std::string_view op) {
  static const auto known = [] {
    std::set<std::pair<std::string, std::string>> names;
    for (const pb::OpSchema& schema : pb::OpSchemaRegistry::get_all_schemas())
      names.emplace(schema.domain(), schema.Name());
    return names;
  }();
  Speller speller(op);
  for (const auto& [known_domain, name] : known) {
    if (known_domain == domain) speller.consider(name);
    if (name == op)
      return fmt::format("; it is in {}",
                         known_domain.empty() ? "the default domain" : "domain '" + known_domain + "'");
  }
  if (domain.empty() && find_runtime_op("com.microsoft", op) != nullptr)
    return "; onnxruntime has it in domain 'com.microsoft'";
  return did_you_mean(speller);
}

OpLookup find_outside_onnx(std::string_view domain, std::string_view op, std::int64_t version) {
  constexpr std::string_view declare_it = "To have it checked, declare the op in graphlens.toml.";
  const OpSchema* runtime_op = find_runtime_op(domain, op);
  if (runtime_op != nullptr && !domain.empty()) return {runtime_op};
  if (runtime_op != nullptr) {
    return {runtime_op, OpProblem{.severity = Severity::warning,
                                  .message = "uses an op that ONNX does not define: only onnxruntime runs it",
                                  .quirk = quirks::runtime_op}};
  }
  const auto newest = newest_opset(domain);
  if (!newest || version > *newest || (domain.empty() && std::ranges::contains(experimental_ops, op))) {
    return {.problem = OpProblem{.severity = Severity::warning,
                                 .message = fmt::format("uses an op of domain '{}' that has no schema here, "
                                                        "so its outputs are as declared, or unknown",
                                                        domain.empty() ? "ai.onnx" : domain),
                                 .help = std::string(declare_it),
                                 .domain_is_unknown = !newest && runtime_op_names(domain).empty()}};
  }
  if (op.empty()) return {.problem = OpProblem{.message = "has no op type"}};
  return {.problem =
              OpProblem{.message = fmt::format("uses an op that no version of domain '{}' has{}",
                                               domain.empty() ? "ai.onnx" : domain, suggest_op(domain, op)),
                        .help = "A custom op belongs in a domain of its own. If a runtime provides it here, "
                                "declare it in graphlens.toml."}};
}

OpLookup find_outside_opset(const std::vector<const pb::OpSchema*>& versions, std::int64_t version) {
  const auto usable = [](const pb::OpSchema* schema) { return !schema->Deprecated(); };
  const auto later = std::ranges::find_if(versions, [&](const pb::OpSchema* schema) {
    return usable(schema) && schema->since_version() > version;
  });
  OpProblem problem{.code = Code::opset_mismatch, .quirk = quirks::op_outside_opset};
  if (later != versions.end()) {
    const int since = (*later)->since_version();
    problem.message = fmt::format(
        "uses an op that {} opset {}, but the model imports opset {}",
        versions.front()->since_version() <= version ? "is deprecated before" : "exists only from", since,
        version);
    problem.help =
        fmt::format("Export with opset {} or later, or write the op in terms of older ones.", since);
    return {schema_of(**later, true), std::move(problem)};
  }
  problem.message = fmt::format("uses an op that was withdrawn in opset {}, and the model imports opset {}",
                                versions.back()->since_version(), version);
  problem.help =
      "Use the op that replaced it: Resize for Upsample, ScatterElements for Scatter, TreeEnsemble for the "
      "tree ops.";
  return {schema_of(*versions.back(), true), std::move(problem)};
}

}  // namespace

void build_catalogue() { libonnx_schema("", "Add", 1); }

OpLookup find_op(std::string_view domain, std::string_view op, std::int64_t version) {
  const pb::OpSchema* schema = libonnx_schema(domain, op, version);
  // In an opset newer than libonnx, the op may have gained anything.
  if (schema != nullptr && !schema->Deprecated()) return {schema_of(*schema, version > newest_opset(domain))};
  const auto versions = all_versions(domain, op);
  return versions.empty() ? find_outside_onnx(domain, op, version) : find_outside_opset(versions, version);
}

std::string attribute_history(const OpSchema& schema, std::string_view attribute) {
  const auto versions = all_versions(schema.domain, schema.name);
  const auto has_it = [&](const pb::OpSchema* version) {
    return version->attributes().contains(std::string(attribute));
  };
  const auto first = std::ranges::find_if(versions, has_it);
  if (first == versions.end()) return {};
  if ((*first)->since_version() > schema.since_version)
    return fmt::format("it exists only from opset {}", (*first)->since_version());

  const auto gone = std::find_if_not(first, versions.end(), has_it);
  if (gone == versions.end()) return {};
  // Two attributes changed their names on the way.
  std::string_view input = attribute;
  if (schema.name == "Pad" && attribute == "value") input = "constant_value";
  if (schema.name == "TopK") input = "K";
  const auto port = std::ranges::find(schema.inputs, input, &Port::name);
  if (port == schema.inputs.end()) return fmt::format("it was removed in opset {}", (*gone)->since_version());
  return fmt::format("it became input {} ({}) in opset {}", port - schema.inputs.begin(), port->name,
                     (*gone)->since_version());
}

}  // namespace graphlens::onnx
