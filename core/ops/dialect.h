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
struct Conventions;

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
  /// A node that breaks a schema which was only guessed gets no diagnostic.
  bool is_guess = false;
};

/// What a node does in a format whose branches are made of single nodes.
enum class Branching : std::uint8_t {
  none,
  /// Only the output that its second input numbers gets a value.
  fork,
  /// It runs as soon as any one of its inputs has a value.
  join,
};

/// What core needs to know of a format. An implementation is stateless or thread-safe, and is never
/// destroyed.
class Dialect : public Wiring {
 public:
  /// The `format` of results.
  [[nodiscard]] virtual std::string_view name() const = 0;

  [[nodiscard]] virtual OpLookup find_op(std::string_view domain, std::string_view op,
                                         std::int64_t version) const = 0;
  /// The version to read a domain at when the model imports none.
  [[nodiscard]] virtual AssumedVersion assumed_version(const Model& model, std::string_view domain) const;
  /// How the node must fit its schema.
  [[nodiscard]] virtual Conventions conventions_for(const Node& node) const = 0;
  /// Whether an initializer that is also a graph input is only its default, and not a constant.
  [[nodiscard]] virtual bool may_feed_initializers(const Model& model) const;
  [[nodiscard]] virtual Branching branching_of(const Node& /*node*/) const { return Branching::none; }
  /// The attribute in which a literal holds plain numbers or strings in place of a tensor, or null.
  [[nodiscard]] virtual const Attribute* plain_value_of(const Node& literal) const;
  /// Whether the node has a side effect, and so is not dead though nothing reads it.
  [[nodiscard]] virtual bool has_effect(const Node& node) const;

  /// Of the default domain, for completion.
  [[nodiscard]] virtual std::vector<std::string> op_names() const;

  [[nodiscard]] virtual SourceOrigin origin_of(const Node& node) const;
  /// Of one run of the node: 0 for ops that do none, unknown where shapes are.
  [[nodiscard]] virtual Dim multiply_adds(const Analysis& analysis, NodeId node) const = 0;

  /// The checks that only this format has. Facts are known by then.
  virtual void check(const Analysis& analysis, std::vector<Diagnostic>& found) const = 0;
  /// Comes after all checks, and may drop or soften what they found.
  virtual void review(const Analysis& analysis, std::vector<Diagnostic>& found) const;
};

}  // namespace graphlens
