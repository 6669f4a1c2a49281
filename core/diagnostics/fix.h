#pragma once

#include <cstdint>
#include <string>
#include <variant>

#include "core/index/ids.h"
#include "core/ir/dtype.h"
#include "core/ir/name.h"

namespace graphlens {

/// Edits as plain data, in the ids of the analysis that proposed them.
namespace edit {

struct SortNodes {
  GraphId graph;
};

struct RemoveInitializer {
  ValueId value;
};

/// Drops the stated type of a value within a graph. Of a graph's output, it drops only the stated sizes.
struct RemoveDeclaration {
  ValueId value;
};

/// Gives the node a name that no other has.
struct RenameNode {
  NodeId node;
};

struct RemoveNode {
  NodeId node;
};

struct SetInput {
  NodeId node;
  std::uint32_t slot = 0;
  Name value;
};

struct CastInput {
  NodeId node;
  std::uint32_t slot = 0;
  DType to = DType::unknown;
};

/// In the function that the graph lies in, or else in the model.
struct ImportOpset {
  GraphId graph;
  Name domain;
  std::int64_t version = 0;
};

/// Lists the node's control inputs after the others.
struct OrderInputs {
  NodeId node;
};

/// For a fix that reaches across the model.
struct RunPasses {
  /// As `apply` takes them.
  std::string passes;
};

}  // namespace edit

using Edit = std::variant<edit::SortNodes, edit::RemoveInitializer, edit::RemoveDeclaration, edit::RenameNode,
                          edit::RemoveNode, edit::SetInput, edit::CastInput, edit::ImportOpset,
                          edit::OrderInputs, edit::RunPasses>;

struct Fix {
  std::string title;
  /// Whether the model's meaning cannot change.
  bool safe = false;
  Edit edit;
};

}  // namespace graphlens
