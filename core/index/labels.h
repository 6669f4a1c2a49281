#pragma once

#include <string>
#include <string_view>

#include "core/index/index.h"

namespace graphlens {

/// "main", "main/branch.then_branch", or "domain::Function" for a function's body.
std::string path_of(const Index& index, GraphId graph);

/// Unique in the model, even for an unnamed node: its graph and its position there ("main#12", "graph3#0").
std::string id_of(const Index& index, NodeId node);
/// The reverse of `id_of`.
NodeId node_with_id(const Index& index, std::string_view id);

/// For messages: "Add 'sum'", or "the Add that produces 'y'" if it has no name.
std::string describe(const Node& node);
/// What defines the value: "input 'x'", "initializer 'w'", or its producer.
std::string describe(const Index& index, ValueId value);

}  // namespace graphlens
