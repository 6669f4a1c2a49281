#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/diagnostics/diagnostic.h"
#include "core/index/index.h"
#include "core/ops/schema.h"

namespace graphlens {

class Analysis;

/// What a format demands of a graph's wiring.
struct WiringRules {
  bool nodes_must_be_sorted = true;
  bool main_graph_needs_outputs = true;
  /// Whether a subgraph may name a value of an enclosing graph as its own output.
  bool outputs_may_be_outer_values = false;
};

/// Where in a user's program an exporter says that a node came from. Each part may be missing.
struct SourceOrigin {
  std::string file;
  std::uint32_t line = 0;
  /// The text of that line.
  std::string code;
  /// "encoder.layer.0.attention"
  std::string module;
};

/// Why an op has no schema, or why the one that it has should be read with care.
struct OpProblem {
  Code code = Code::unknown_op;
  Severity severity = Severity::error;
  /// The end of a sentence that starts with the node.
  std::string message;
  std::string help;
  std::string_view quirk;
  /// Whether the format has no ops at all in this domain.
  bool domain_is_unknown = false;
};

struct OpLookup {
  /// Lives as long as the program.
  const OpSchema* schema = nullptr;
  std::optional<OpProblem> problem;
};

struct AssumedVersion {
  std::int64_t version = 1;
  /// Nodes are not faulted for breaking a schema that was only guessed.
  bool is_guess = false;
};

/// What core needs to know of a format. An implementation is stateless or thread-safe, and is never
/// destroyed.
class Dialect {
 public:
  virtual ~Dialect() = default;

  /// The `format` of results.
  [[nodiscard]] virtual std::string_view name() const = 0;
  [[nodiscard]] virtual WiringRules wiring_rules() const = 0;

  [[nodiscard]] virtual OpLookup find_op(std::string_view domain, std::string_view op,
                                         std::int64_t version) const = 0;
  /// The version to read a domain at when the model imports none.
  [[nodiscard]] virtual AssumedVersion assumed_version(const Model& model, std::string_view domain) const = 0;
  /// For a node with an attribute that its schema lacks: what became of it in other versions, or nothing.
  [[nodiscard]] virtual std::string attribute_history(const OpSchema& schema,
                                                      std::string_view attribute) const = 0;
  /// Whether an initializer that is also a graph input is only its default, and not a constant.
  [[nodiscard]] virtual bool may_feed_initializers(const Model& model) const = 0;
  /// Whether the op does nothing but yield a tensor that is stored in it.
  [[nodiscard]] virtual bool is_literal(const Node& node) const = 0;

  [[nodiscard]] virtual SourceOrigin origin_of(const Node& node) const = 0;
  /// Of one run of the node: 0 for ops that do none, unknown where shapes are.
  [[nodiscard]] virtual Dim multiply_adds(const Analysis& analysis, NodeId node) const = 0;

  /// The checks that only this format has. Facts are known by then.
  virtual void check(const Analysis& analysis, std::vector<Diagnostic>& found) const = 0;
};

}  // namespace graphlens
