#pragma once

#include <span>
#include <vector>

#include "core/diff/diff.h"
#include "core/diff/matching.h"

namespace graphlens::diff {

/// How two paired nodes differ in their attributes, their wiring and the weights that they read.
std::vector<Detail> node_details(const Sides& sides, const Matching& matching, NodeId old_node,
                                 NodeId new_node);

/// Whether, and how, the types of their outputs differ.
bool is_retyped(const Sides& sides, NodeId old_node, NodeId new_node);
std::vector<Detail> type_details(const Sides& sides, NodeId old_node, NodeId new_node);

std::vector<Detail> attribute_details(const Sides& sides, std::span<const Attribute> before,
                                      std::span<const Attribute> after);

/// Whether two slots read the same thing. Where neither name leads anywhere, the names decide.
bool same_source(const Matching& matching, ValueId old_value, Name old_name, ValueId new_value,
                 Name new_name);

}  // namespace graphlens::diff
