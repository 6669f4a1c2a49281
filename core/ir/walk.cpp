#include "core/ir/walk.h"

namespace graphlens {

std::size_t count_nodes(const Graph& graph) {
  std::size_t count = graph.nodes.size();
  for (const Node* node : graph.nodes) {
    for (const Attribute& attribute : node->attributes) {
      for (const Graph* subgraph : attribute.graphs()) count += count_nodes(*subgraph);
    }
  }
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
