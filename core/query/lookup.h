#pragma once

#include <string>
#include <string_view>

#include "core/index/index.h"

namespace graphlens {

/// What a name that a user typed stands for: a node, or else a value that no node produces.
struct Entity {
  NodeId node;
  /// Set if the name was a value's.
  ValueId value;

  explicit operator bool() const { return node || value; }
};

/// Tries the text as a node's id, then as a node's name, then as a value's.
Entity find_entity(const Index& index, std::string_view name);

/// What `find_entity` takes to this node: its name, or its id if it has none or is not the first to have it.
std::string reference_to(const Index& index, NodeId node);

}  // namespace graphlens
