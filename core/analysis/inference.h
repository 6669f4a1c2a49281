#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "core/analysis/analysis.h"
#include "core/analysis/op_table.h"
#include "core/ops/context.h"

namespace graphlens {

/// How far the declared types of computed values are trusted.
enum class DeclarationUse : std::uint8_t {
  ignored,
  /// An input was given sizes that its stated ones rule out, so stated shapes describe another model.
  dtypes_only,
  /// Inputs were given sizes: stated shapes fill gaps, but need not hold at these.
  unchecked_shapes,
  full,
};

/// Shared by nodes that are alike. Null for none.
using Requirements = std::shared_ptr<const std::vector<Requirement>>;

/// What running the rules over graphs leaves.
struct FactTables {
  explicit FactTables(const Index& index)
      : facts(index.values().size()),
        modes(index.graphs().size(), SubgraphRunner::Mode::certain),
        guards(index.graphs().size()) {}

  [[nodiscard]] const Fact& fact(ValueId value) const {
    return value && facts[value] ? *facts[value] : *unknown_fact();
  }

  SharedTable<ValueId, FactPtr> facts;
  /// Whatever the mode of their graph, so that they can be reused when it changes.
  std::map<NodeId, std::vector<Finding>> findings;
  std::map<NodeId, Requirements> requirements;
  IdVector<GraphId, SubgraphRunner::Mode> modes;
  /// The truth value on which a subgraph runs; unknown if that depends on data.
  IdVector<GraphId, Dim> guards;
};

/// The facts and findings of one model.
struct Inference {
  struct NodeState {
    /// False where the outputs are not what the node and its inputs make of them, as on a cycle.
    bool is_reusable : 1 = false;
    bool has_findings : 1 = false;
    bool has_requirements : 1 = false;
    bool assumes_nonempty : 1 = false;
    bool was_checked : 1 = false;
    bool uses_declared_types : 1 = false;
    bool breaks_guessed_schema : 1 = false;
  };

  /// `earlier` may be null, and only saves work.
  Inference(const Index& index, const AnalysisOptions& options, const Inference* earlier);

  OpTable ops;
  FactTables tables;
  /// Of function bodies: what holds in each of the model's calls. `tables` has what holds in any call.
  std::optional<FactTables> in_calls;
  IdVector<NodeId, NodeState> states;
  DeclarationUse declaration_use = DeclarationUse::full;
  std::size_t checked_nodes = 0;
  bool uses_declared_types = false;
  /// Whether a declared type has filled in some value's.
  bool has_filled_in_types = false;
};

/// The earlier analysis that one may take results over from.
struct PreviousAnalysis {
  const Index& index;
  const AnalysisOptions& options;
  const Inference& inference;
};

/// Runs the rules over every graph. `earlier` may be null.
void infer(const Index& index, const AnalysisOptions& options, const PreviousAnalysis* earlier,
           const Task& task, Inference& result);

/// How surely a graph runs when the model does: the least sure of its own mode and those around it.
SubgraphRunner::Mode reach_of(const Index& index, const FactTables& tables, GraphId graph);

/// A requirement of a node in `graph`, as one of the outermost graph. Nothing if the node never runs.
std::optional<Requirement> with_guards(const Index& index, const FactTables& tables, GraphId graph,
                                       Requirement requirement);

}  // namespace graphlens
