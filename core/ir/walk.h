#pragma once

#include <functional>
#include <span>

#include "core/ir/model.h"

namespace graphlens {

/// Calls `visit` with the graph and then with each graph within it.
void for_each_graph(const Graph& graph, const std::function<void(const Graph&)>& visit);

/// With those of its subgraphs.
std::size_t count_nodes(const Graph& graph);

using TensorVisitor = std::function<void(const Tensor&)>;

// Each visits every tensor that holds data, in attributes and subgraphs at any depth: of a sparse one, its
// parts.
void for_each_tensor(const Tensor& tensor, const TensorVisitor& visit);
void for_each_tensor(std::span<const Attribute> attributes, const TensorVisitor& visit);
void for_each_tensor(const Graph& graph, const TensorVisitor& visit);
void for_each_tensor(const Function& function, const TensorVisitor& visit);
void for_each_tensor(const Model& model, const TensorVisitor& visit);

}  // namespace graphlens
