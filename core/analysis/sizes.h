#pragma once

#include <cstddef>
#include <future>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "core/analysis/inference.h"
#include "core/analysis/size_symbols.h"
#include "core/symbolic/solver.h"

namespace graphlens {

/// A requirement, with the guards of the branches around it, and its node.
struct NodeRequirement {
  NodeId node;
  Requirement requirement;
};

/// The requirements that hold whenever some graph runs, and what they come to.
struct SolvedSizes {
  /// The main graph, or a subgraph that runs only for some data.
  GraphId graph;
  /// Parallel to the solver's premises. Those of a subgraph follow those of the main graph.
  std::vector<NodeRequirement> sources;
  std::size_t first_own = 0;
  std::shared_ptr<const Solver> solver;
};

/// At which sizes of its inputs a model runs.
///
/// This needs facts in which each open size has a symbol, and which owe nothing to declared shapes, since
/// those may be of the one run that was traced. Where the analysis's own facts are not such, it infers a
/// second set.
class Sizes {
 public:
  /// Finds the symbols. The index and the options must outlive it.
  Sizes(const Index& index, const AnalysisOptions& options, bool by_name = true);

  /// The options, with each symbol that one number is asked of replaced by that.
  [[nodiscard]] const AnalysisOptions& with_asked_numbers() const { return bound_ ? *bound_ : options_; }
  /// If a second set of facts is sure to be needed, starts to infer it on another thread.
  void start_beside_inference(const Task& task);
  /// `checked` is the analysis's own inference. `earlier` only saves work.
  void solve(const Inference& checked, const Sizes* earlier, const Task& task);

  [[nodiscard]] const std::vector<SizeSymbol>& symbols() const { return symbols_.symbols; }
  [[nodiscard]] const AskedSizes& asked() const { return asked_; }
  [[nodiscard]] bool has_symbol(std::string_view name) const;
  /// For a name that is no symbol's: a message that lists those.
  [[nodiscard]] std::string describe_missing(std::string_view name) const;
  /// What holds of every run.
  [[nodiscard]] const SolvedSizes& always() const { return solved_.front(); }
  [[nodiscard]] std::span<const SolvedSizes> branches() const { return std::span(solved_).subspan(1); }
  /// Requirements that are in none of those: they have no condition, or hold only for some data.
  [[nodiscard]] std::span<const NodeRequirement> unsolved() const { return unsolved_; }
  /// Reshapes that run at other sizes, but mix rows.
  [[nodiscard]] std::span<const NodeRequirement> mixed_rows() const { return mixed_rows_; }
  /// Whether the model runs at no size, even if axes that share a name may differ. False also where a caller
  /// may fetch any part of a graph that states no outputs.
  [[nodiscard]] bool never_runs() const { return never_runs_; }

  /// In terms of the symbols.
  [[nodiscard]] const Fact& fact(ValueId value) const;
  [[nodiscard]] const FactTables& tables() const { return inference_->tables; }
  /// Whether those are not the analysis's.
  [[nodiscard]] bool has_own_facts() const { return own_ != nullptr; }
  /// False for a node that the model's outputs do not need, in a format whose runtimes leave those out.
  [[nodiscard]] bool is_run(NodeId node) const { return is_needed_.empty() || is_needed_[node.index()]; }

  /// The sizes that run and are nearest to those that are asked, of which a range counts as its start. A
  /// symbol of which nothing is asked is what its name says, or else as near to `otherwise` as it can be.
  [[nodiscard]] std::optional<Point> nearest(const AskedSizes& asked, std::int64_t otherwise = 1) const;

  [[nodiscard]] std::size_t bytes() const;

 private:
  [[nodiscard]] bool needs_other_inputs() const;
  void make_symbolic_options();
  void infer_with_symbols(const Inference& checked, const Sizes* earlier, const Task& task);
  void find_needed_nodes();
  [[nodiscard]] std::vector<bool> find_routed_nodes() const;
  [[nodiscard]] std::vector<NodeRequirement> gather() const;
  void add_solved(GraphId graph, std::span<const NodeRequirement> own, const Sizes* earlier,
                  const Task& task);

  const Index& index_;
  const AnalysisOptions& options_;
  bool by_name_;
  SizeSymbols symbols_;
  AskedSizes asked_;
  std::optional<AnalysisOptions> bound_;
  /// Those of `own_`.
  AnalysisOptions symbolic_;
  std::unique_ptr<Inference> own_;
  const Inference* inference_ = nullptr;
  std::vector<bool> is_needed_;
  std::vector<SolvedSizes> solved_;
  std::vector<NodeRequirement> unsolved_;
  std::vector<NodeRequirement> mixed_rows_;
  bool never_runs_ = false;
  /// Fills `own_`. Last, as its destructor waits for the thread.
  std::future<void> inferring_;
};

}  // namespace graphlens
