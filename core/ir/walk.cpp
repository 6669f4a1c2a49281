#include "core/ir/walk.h"

namespace graphlens {

void for_each_graph(const Graph& graph, const std::function<void(const Graph&)>& visit) {
  visit(graph);
  for (const Node* node : graph.nodes) {
    if (!node->has_subgraphs) continue;
    for (const Attribute& attribute : node->attributes) {
      for (const Graph* inner : attribute.graphs()) for_each_graph(*inner, visit);
    }
  }
}

std::size_t count_nodes(const Graph& graph) {
  std::size_t count = 0;
  for_each_graph(graph, [&](const Graph& each) { count += each.nodes.size(); });
  return count;
}

void for_each_tensor(const Tensor& tensor, const TensorVisitor& visit) {
  if (tensor.sparse == nullptr) {
    visit(tensor);
    return;
  }
  visit(*tensor.sparse->values);
  if (tensor.sparse->indices != nullptr) visit(*tensor.sparse->indices);
}

void for_each_tensor(std::span<const Attribute> attributes, const TensorVisitor& visit) {
  for (const Attribute& attribute : attributes) {
    for (const Tensor* tensor : attribute.tensors()) for_each_tensor(*tensor, visit);
    for (const Graph* graph : attribute.graphs()) for_each_tensor(*graph, visit);
  }
}

void for_each_tensor(const Graph& graph, const TensorVisitor& visit) {
  for (const Tensor* tensor : graph.initializers) for_each_tensor(*tensor, visit);
  for (const Node* node : graph.nodes) for_each_tensor(node->attributes, visit);
}

void for_each_tensor(const Function& function, const TensorVisitor& visit) {
  for_each_tensor(function.parameters, visit);
  for_each_tensor(*function.body, visit);
}

void for_each_tensor(const Model& model, const TensorVisitor& visit) {
  for_each_tensor(model.main, visit);
  for (const Function& function : model.functions) for_each_tensor(function, visit);
}

}  // namespace graphlens
