#include "frontends/onnx/ops/catalogue.h"

#include <algorithm>
#include <array>
#include <map>
#include <mutex>
#include <ranges>

#include "core/diagnostics/quirks.h"
#include "core/support/spelling.h"
#include "frontends/onnx/contrib/catalogue.h"
#include "frontends/onnx/ops/rules.h"
#include "frontends/onnx/plugin.h"
#include "frontends/onnx/versions.h"

namespace graphlens::onnx {
namespace {

#include "frontends/onnx/ops/standard_ops.inc"

/// Ops that early versions had on trial. ONNX has dropped their schemas, and its checker lets them pass.
constexpr auto experimental_ops = std::to_array<std::string_view>(
    {"ATen", "Affine", "ConstantFill", "Crop", "DynamicSlice", "GRUUnit", "GivenTensorFill", "ImageScaler",
     "ParametricSoftplus", "Scale", "ScaledTanh"});

/// Oldest first.
std::span<const Signature> all_versions(std::string_view domain, std::string_view op) {
  return std::ranges::equal_range(standard_ops, std::pair(domain, op), {}, &Signature::key);
}

const OpSchema* standard_schema(const Signature& signature, bool is_open) {
  static std::mutex mutex;
  // Never freed: worker threads may still use schemas while the process exits.
  static auto& parsed = *new std::map<std::pair<const Signature*, bool>, OpSchema>();
  const std::scoped_lock lock(mutex);
  const auto [entry, is_new] = parsed.try_emplace({&signature, is_open});
  OpSchema& schema = entry->second;
  if (!is_new) return &schema;
  schema = parse_signature(signature, type_sets);
  schema.is_open = is_open;
  schema.find_doc = [](const OpSchema& own) { return plugin().libonnx_doc(own); };
  schema.infer = [](OpContext& op) { plugin().infer_with_libonnx(op); };
  add_own_knowledge(schema);
  return &schema;
}

std::string suggest_op(std::string_view domain, std::string_view op) {
  Speller speller(op);
  for (const Signature& known : standard_ops) {
    if (known.domain == domain) speller.consider(known.name);
    if (known.name != op) continue;
    return known.domain.empty() ? "; it is in the default domain"
                                : fmt::format("; it is in domain '{}'", known.domain);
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
    return {.problem =
                OpProblem{.severity = Severity::warning,
                          .message = fmt::format("uses an op of domain '{}' that graphlens does not know, "
                                                 "so it is not checked",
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

OpLookup find_outside_opset(std::span<const Signature> versions, std::int64_t version) {
  const auto later = std::ranges::find_if(
      versions, [&](const Signature& each) { return !each.is_deprecated && each.since_version > version; });
  OpProblem problem{.code = Code::opset_mismatch, .quirk = quirks::op_outside_opset};
  if (later != versions.end()) {
    const std::int64_t since = later->since_version;
    const bool exists = versions.front().since_version <= version;
    // Runtimes still run a version that a later one replaced.
    if (exists) problem.severity = Severity::warning;
    problem.message = fmt::format("uses an op that {} opset {}, but the model imports opset {}",
                                  exists ? "is deprecated before" : "exists only from", since, version);
    problem.help =
        fmt::format("Export with opset {} or later, or write the op in terms of older ones.", since);
    return {standard_schema(exists ? *std::prev(later) : *later, !exists), std::move(problem)};
  }
  problem.message = fmt::format("uses an op that was withdrawn in opset {}, and the model imports opset {}",
                                versions.back().since_version, version);
  problem.help =
      "Use the op that replaced it: Resize for Upsample, ScatterElements for Scatter, TreeEnsemble for the "
      "tree ops.";
  return {standard_schema(versions.back(), true), std::move(problem)};
}

}  // namespace

OpLookup find_op(std::string_view domain, std::string_view op, std::int64_t version) {
  const auto versions = all_versions(domain, op);
  if (versions.empty()) return find_outside_onnx(domain, op, version);
  const auto later = std::ranges::upper_bound(versions, version, {}, &Signature::since_version);
  if (later == versions.begin() || std::prev(later)->is_deprecated)
    return find_outside_opset(versions, version);
  // In an opset newer than the table, the op may have gained anything.
  return {standard_schema(*std::prev(later), version > newest_opset(domain))};
}

std::vector<std::string_view> standard_op_names(std::string_view domain) {
  std::vector<std::string_view> names;
  for (const Signature& known : standard_ops) {
    if (known.domain == domain && (names.empty() || names.back() != known.name)) names.push_back(known.name);
  }
  return names;
}

std::string attribute_history(const OpSchema& schema, std::string_view attribute) {
  const auto versions = all_versions(schema.domain, schema.name);
  const auto has_it = [&](const Signature& version) {
    return standard_schema(version, false)->attribute(attribute) != nullptr;
  };
  const auto first = std::ranges::find_if(versions, has_it);
  if (first == versions.end()) return {};
  if (first->since_version > schema.since_version)
    return fmt::format("it exists only from opset {}", first->since_version);

  const auto gone = std::find_if_not(first, versions.end(), has_it);
  if (gone == versions.end()) return {};
  // Two attributes changed their names on the way.
  std::string_view input = attribute;
  if (schema.name == "Pad" && attribute == "value") input = "constant_value";
  if (schema.name == "TopK") input = "K";
  const auto port = std::ranges::find(schema.inputs, input, &Port::name);
  if (port == schema.inputs.end()) return fmt::format("it was removed in opset {}", gone->since_version);
  return fmt::format("it became input {} ({}) in opset {}", port - schema.inputs.begin(), port->name,
                     gone->since_version);
}

}  // namespace graphlens::onnx
