#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

#include "core/diagnostics/diagnostic.h"
#include "core/index/index.h"
#include "core/ops/schema.h"
#include "core/support/task.h"
#include "core/symbolic/size_steps.h"
#include "core/types/fact.h"

namespace graphlens {

struct Entry;

struct InputShape {
  std::string name;
  Dims dims;

  bool operator==(const InputShape&) const = default;
};

/// The sizes that the user needs of a symbol.
struct AskedSize {
  std::string symbol;
  SizeSteps range;

  bool operator==(const AskedSize&) const = default;
};

struct AnalysisOptions {
  /// Replace the stated shapes of these inputs of the main graph.
  std::vector<InputShape> input_shapes;
  /// A size that breaks a condition of the model is an error. A single number also takes its symbol's place.
  /// Symbols that the model lacks are passed over, and of two for one symbol the later wins.
  std::vector<AskedSize> dims;
  /// Ops that the user declared; they win over the format's own. Compared by address.
  std::shared_ptr<const std::vector<OpSchema>> custom_ops;
  /// Whether stated types of computed values are checked, and fill in what inference leaves unknown.
  bool use_declarations = true;
  /// Whether an input's default counts as its value, the model's calls of a function as its only ones, and no
  /// input as empty. A rewrite must not assume so.
  bool allows_assumptions = true;
  /// The user's table of data for passes, by their names; or null. The analysis only carries it.
  std::shared_ptr<const Entry> pass_settings;

  bool operator==(const AnalysisOptions&) const = default;
};

/// The options do not fit the model, as when they name an input that it lacks.
class OptionError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

struct Check;
struct FactTables;
struct Inference;
class Sizes;

/// All that is known of one revision of a model under some options. Immutable, so any thread may read it.
class Analysis {
 public:
  /// With the analysis of an earlier revision (or of the model that this one is a fork of), op checks and
  /// inference run only where a node or its inputs changed. The result is the same either way, and does not
  /// keep `previous` alive. Throws `Cancelled` and `OptionError`.
  Analysis(ModelPtr model, AnalysisOptions options, const Analysis* previous = nullptr,
           const Task& task = {});
  Analysis(const Analysis&) = delete;
  Analysis& operator=(const Analysis&) = delete;
  ~Analysis();

  [[nodiscard]] const Model& model() const { return *model_; }
  [[nodiscard]] const ModelPtr& shared_model() const { return model_; }
  [[nodiscard]] const AnalysisOptions& options() const { return options_; }
  /// The options' input shapes, and those that numbers among their `dims` make.
  [[nodiscard]] const std::vector<InputShape>& given_shapes() const;
  [[nodiscard]] const Index& index() const { return index_; }

  /// Of no value, nothing is known. In a function's body: what holds for all the model's calls.
  [[nodiscard]] const Fact& fact(ValueId value) const { return *shared_fact(value); }
  [[nodiscard]] const FactPtr& shared_fact(ValueId value) const;
  [[nodiscard]] const Type& type(ValueId value) const { return fact(value).type; }
  /// Null for an unknown op, and for a call.
  [[nodiscard]] const OpSchema* schema(NodeId node) const;
  /// Whether the node need not be the built-in op that it is named after, though no diagnostic says so: the
  /// user has redefined that op, or the node breaks a schema that its opset does not promise.
  [[nodiscard]] bool may_differ_from_builtin(NodeId node) const;
  /// The function that the node calls, if it calls one.
  [[nodiscard]] const Function* callee(NodeId node) const;
  /// Its callee, and each function that its attributes name.
  [[nodiscard]] std::vector<const Function*> functions_of(NodeId node) const;
  /// The function that running the node runs once, on its inputs: its callee, or the one that its op calls.
  [[nodiscard]] const Function* called_once(NodeId node) const;
  /// The version of the node's domain that is imported where it stands, or else assumed.
  [[nodiscard]] std::int64_t opset_version(NodeId node) const;

  /// The first node of each op, in the main graph and in each function. A check of ops need sweep no more.
  [[nodiscard]] std::span<const NodeId> first_uses_of_ops() const;

  /// Whether some fact was taken from a computed value's stated type, an input's default or a function's
  /// calls, or holds only of inputs that are not empty. If not, the options that turn those off would change
  /// no fact.
  [[nodiscard]] bool uses_declared_types() const;

  /// What inference left behind, before any of it was reported.
  [[nodiscard]] const FactTables& tables() const;
  /// At which sizes of its inputs the model runs. It has no symbols without `allows_assumptions`.
  [[nodiscard]] const Sizes& sizes() const { return *sizes_; }

  /// In a stable order, before any target or configuration has had its say.
  [[nodiscard]] std::span<const Diagnostic> diagnostics() const { return diagnostics_; }

  /// How many nodes had their op checks and inference run, and not taken over from `previous`.
  [[nodiscard]] std::size_t checked_nodes() const;
  /// Roughly, without the model's.
  [[nodiscard]] std::size_t bytes() const;

 private:
  ModelPtr model_;
  AnalysisOptions options_;
  Index index_;
  std::unique_ptr<Inference> inference_;
  std::unique_ptr<Sizes> sizes_;
  std::vector<Diagnostic> diagnostics_;
  /// The checks of structure that found nothing.
  std::vector<const Check*> clean_checks_;
};

using AnalysisPtr = std::shared_ptr<const Analysis>;

}  // namespace graphlens
