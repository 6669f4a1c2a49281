#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/passes/rewriter.h"

/// What particular ops need beyond the automatic mapping.
namespace graphlens::ascend {

/// A node on its way to GE. The draft has had the automatic mapping of attributes; its ports are made
/// afterwards.
struct Mapping {
  Rewriter* rewriter = nullptr;
  NodeId id;
  /// TensorFlow's, with those of the enclosing function filled in.
  std::vector<Attribute> attributes;
  NodeDraft draft;
  std::vector<Type> inputs;
  std::vector<Type> outputs;
  bool is_training = false;

  [[nodiscard]] const Node& node() const { return rewriter->index()[id]; }
  /// TensorFlow's value of it: the node's own, or the default, or null.
  [[nodiscard]] const Attribute* find(std::string_view name) const;
  /// Ends the pass, as GE's parser would fail. `fault` is the end of a sentence about the node.
  [[noreturn]] void refuse(std::string_view fault, std::string help) const;
};

/// An attribute whose function becomes a subgraph.
struct SubgraphRole {
  std::string_view name;
  /// The owner's input that the function's first argument is.
  std::int64_t first_input = 0;
  /// False for a loop's condition, whose result is not the owner's.
  bool gives_outputs = true;
};

struct Mapper {
  std::string_view tensorflow_op;
  std::string_view ge_op;
  void (*adjust)(Mapping& mapping) = nullptr;
  std::span<const SubgraphRole> subgraphs;
};

/// Null if the op has none. Then it keeps its name.
const Mapper* find_mapper(std::string_view tensorflow_op);
bool is_kept_by_parser(std::string_view tensorflow_op);
/// Of the first op that is mapped to this one; else the name itself.
std::string_view tensorflow_name(std::string_view ge_op);

void map_squeeze(Mapping& mapping);

}  // namespace graphlens::ascend
