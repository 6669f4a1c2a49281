#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <vector>

#include "core/analysis/size_explanation.h"

namespace graphlens {

struct SizeCondition {
  /// Reads as Python.
  std::string holds;
  std::string words;
  NodeId node;
  SizeExplanation explanation;
  bool fixes_size = false;
  bool never_holds = false;
  /// By their positions.
  std::vector<std::size_t> symbols;
  /// Asked sizes at which it fails; empty if there are none.
  std::map<std::size_t, std::int64_t> breach;
  /// The main graph, or the subgraph that must run for it to matter.
  GraphId graph = main_graph;
  Cause cause = Cause::equal_sizes;
};

/// A place of which it is not known what it needs of the sizes.
struct UndecidedSize {
  /// None for an input of the model.
  NodeId node;
  std::string reason;
};

/// What must hold of every run, and then what must hold in branches that data chooses. For a model that runs
/// at no size, the first never holds.
std::vector<SizeCondition> size_conditions(const Analysis& analysis);
/// Each condition says at which size the rows stay apart.
std::vector<SizeCondition> mixed_rows(const Analysis& analysis);
/// If this is empty, a size that meets the conditions runs. What merely follows from one entry is left out.
std::vector<UndecidedSize> undecided_sizes(const Analysis& analysis);
/// What was read into the names of the sizes, in sentences.
std::vector<std::string> size_assumptions(const Analysis& analysis);

}  // namespace graphlens
