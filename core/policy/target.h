#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "core/analysis/analysis.h"
#include "core/ir/dtype.h"

namespace graphlens {

struct TargetRule;

struct OpsetRange {
  std::int64_t first = 0;
  std::int64_t last = std::numeric_limits<std::int64_t>::max();

  [[nodiscard]] bool contains(std::int64_t version) const { return first <= version && version <= last; }
};

struct DTypeLimit {
  /// A type parameter or a port of the op's schema. Empty for its first input.
  std::string subject;
  DTypeSet allowed;
};

/// One form in which a target has an op.
struct Kernel {
  OpsetRange opsets;
  std::vector<DTypeLimit> limits;
};

struct TargetDomain {
  OpsetRange opsets;
  /// Of importing the domain at a version outside `opsets`.
  Severity outside_opsets = Severity::error;
  std::map<std::string, std::vector<Kernel>, std::less<>> ops;
};

/// What is known of a converter beyond its ops.
struct Converter {
  /// The pipeline that imports a model as it does.
  std::string_view pipeline;
  std::vector<Diagnostic> (*find_hazards)(const Analysis& analysis, const Task& task) = nullptr;
};

/// How much a target asks of a node. One that never runs may get less than `checked`.
enum class Scrutiny : std::uint8_t {
  /// Nothing.
  removed,
  /// That it knows the op.
  parsed,
  /// That it has the op at this opset and for these dtypes.
  loaded,
  /// That too, and all its rules.
  checked,
};

/// What one version of a runtime or a converter accepts.
struct Target {
  /// Holds the ops that are matched by name alone.
  static constexpr std::string_view any_domain = "*";

  std::string name;
  std::string version;
  std::string description;
  /// Where its facts come from.
  std::string source;
  /// What it was held to. Empty if the real tool was never run.
  std::string tested;
  /// The `Dialect::name` of the models that it describes.
  std::string model_format;
  std::optional<std::int64_t> max_ir_version;
  /// All that any op may read or write; nothing if there is no such limit.
  std::optional<DTypeSet> dtypes;
  /// An op that lacks the first dtype is run in the second.
  std::vector<std::pair<DType, DType>> conversions;
  /// Whether a call of one of the model's functions is replaced by its body.
  bool inlines_functions = false;
  /// Of nodes that no output needs.
  Scrutiny dead_nodes = Scrutiny::checked;
  /// Of the nodes in a subgraph that constants or sizes rule out.
  Scrutiny untaken_branches = Scrutiny::checked;
  /// May be null.
  const Converter* converter = nullptr;
  /// See core/diagnostics/quirks.h.
  std::vector<std::string> tolerated;
  std::map<std::string, TargetDomain, std::less<>> domains;
  std::vector<std::shared_ptr<const TargetRule>> rules;
  /// The converter's hazards that this version does not have.
  std::vector<std::string> dropped_rules;
  /// Runs the nodes that `domains` rule out. May be null.
  std::shared_ptr<const Target> fallback;

  /// Null if it has the op in no form.
  [[nodiscard]] const std::vector<Kernel>* kernels(std::string_view domain, std::string_view op) const;
  [[nodiscard]] bool has_op(std::string_view domain, std::string_view op, std::int64_t opset) const;
  [[nodiscard]] DType converted(DType dtype) const;
  [[nodiscard]] std::vector<const TargetRule*> rules_for(std::string_view domain, std::string_view op) const;
  /// Whether the model is in the format that it reads.
  [[nodiscard]] bool describes(const Model& model) const;
  [[nodiscard]] Code code_of(const TargetRule& rule) const;
};

using TargetPtr = std::shared_ptr<const Target>;
/// Those of one target, the newest first. There is at least one.
using TargetVersions = std::vector<TargetPtr>;

/// "onnxruntime 1.26.0"
std::string format_as(const Target& target);

}  // namespace graphlens
