#pragma once

#include <functional>
#include <vector>

#include "core/ir/store.h"

namespace graphlens {

/// A copy of the graph with every name of a value, read or defined, at any depth, put through
/// `rename_value`.
/// Records that it leaves as they are stay shared.
const Graph* rename_values(Store& store, const Graph& graph, const std::function<Name(Name)>& rename_value);

/// The names that the graph reads and, at no depth, defines.
std::vector<Name> outer_names(const Graph& graph);

/// Puts each graph of the attributes through `replace`. Returns whether any became another.
bool replace_graphs(Store& store, std::vector<Attribute>& attributes,
                    const std::function<const Graph*(const Graph&)>& replace);

}  // namespace graphlens
