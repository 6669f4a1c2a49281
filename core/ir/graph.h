#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "core/ir/declaration.h"
#include "core/ir/name.h"
#include "core/ir/node.h"
#include "core/ir/tensor.h"

namespace graphlens {

/// Names the tensors that hold a value's quantization parameters.
struct QuantizationAnnotation {
  Name value;
  Name scale;
  Name zero_point;
  std::string_view encoded;
};

/// Lists of records, in file order. Nothing here is promised to be sound: checks say what is not.
struct Graph {
  Name name;
  std::vector<const Declaration*> inputs;
  std::vector<const Declaration*> outputs;
  /// Stated types of other values.
  std::vector<const Declaration*> declarations;
  std::vector<const Tensor*> initializers;
  std::vector<const Node*> nodes;
  std::vector<QuantizationAnnotation> annotations;
  /// The graph's own fields, without the lists above. See `Node::encoded`.
  std::string_view encoded;
  /// Names of the nodes that something outside the graph refers to, or that must run whenever it does.
  std::vector<Name> kept_nodes;
  std::span<const Attribute> attributes;
};

/// One way to call a model: some values of its main graph, each with its key as its `alias`.
struct ModelSignature {
  Name name;
  Name method;
  std::vector<Declaration> inputs;
  std::vector<Declaration> outputs;
};

struct OpsetImport {
  Name domain;
  std::int64_t version = 0;
};

struct Function {
  Name domain;
  Name name;
  Name overload;
  /// Its inputs and outputs are the function's.
  const Graph* body = nullptr;
  /// The attributes that a call may pass; those with a value are defaults.
  std::vector<Attribute> parameters;
  std::vector<OpsetImport> opsets;
  /// The function's own fields, without its nodes and declarations. See `Node::encoded`.
  std::string_view encoded;
  /// With them.
  std::string_view whole_encoded;
  /// Whether some input or output stands for a list of values, so that a call's slots are not the body's.
  bool has_list_ports = false;
  /// A graph of the file that no node owns. Nothing calls it, and its nodes count among the model's.
  bool is_detached_graph = false;
};

}  // namespace graphlens
