#pragma once

#include <functional>
#include <vector>

#include "core/ir/store.h"
#include "core/passes/node_draft.h"

namespace graphlens {

struct Renaming {
  std::function<Name(Name)> name;
  /// May change a stated type, and returns whether it did. May be empty.
  std::function<bool(DeclaredType&)> retype;
  /// Makes the record of a changed node, whose draft has the old one as its origin.
  std::function<const Node*(const NodeDraft&)> build = &NodeDraft::build;
};

/// A copy of the graph with every name of a value, read or defined, at any depth, renamed. Records that it
/// leaves as they are stay shared.
const Graph* rename_values(Store& store, const Graph& graph, const Renaming& renaming);

/// The names that the graph reads and, at no depth, defines.
std::vector<Name> outer_names(const Graph& graph);

/// Puts each graph of the attributes through `replace`. Returns whether any became another.
bool replace_graphs(Store& store, std::vector<Attribute>& attributes,
                    const std::function<const Graph*(const Graph&)>& replace);

}  // namespace graphlens
