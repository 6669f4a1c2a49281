#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/passes/op.h"
#include "frontends/targets/ascend/hazards.h"

/// What particular ops need beyond the automatic mapping.
namespace graphlens::ascend {

/// The GE node that a TensorFlow node becomes. Its ports are made last, from these types.
struct GeDraft : NodeDraft {
  using NodeDraft::NodeDraft;
  std::vector<Type> input_types;
  std::vector<Type> output_types;
};

/// The node's own value of the attribute, or TensorFlow's default, or null.
const Attribute* value_or_default(const Op& op, std::string_view name);
/// Ends the pass, as GE's parser would fail. `fault` is the end of a sentence about the node.
[[noreturn]] void refuse(const Op& op, const CodedRule& rule, std::string_view fault);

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
  void (*adjust)(const Op& op, GeDraft& draft) = nullptr;
  std::span<const SubgraphRole> subgraphs;
};

/// Null if the op has none. Then it keeps its name.
const Mapper* find_mapper(std::string_view tensorflow_op);
bool is_kept_by_parser(std::string_view tensorflow_op);
/// Of the first op that is mapped to this one; else the name itself.
std::string_view tensorflow_name(std::string_view ge_op);

void map_squeeze(const Op& op, GeDraft& draft);
/// Adds the descriptors that a Squeeze gets in GE's training mode.
void describe_squeeze(const Op& op, GeDraft& draft);

}  // namespace graphlens::ascend
