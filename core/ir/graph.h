#pragma once

#include <cstdint>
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
};

}  // namespace graphlens
