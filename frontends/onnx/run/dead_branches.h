#pragma once

#include <map>
#include <span>

#include "core/run/program.h"

namespace graphlens::onnx {

/// See `Program::dead_among`. Shapes are inferred as if each branch were taken, in the order given.
///
/// PyTorch exports a `squeeze` of an open axis as an If, whose other branch has a rank that no later node
/// takes.
std::map<GraphId, NodeId> find_dead_branches(const Program& program, std::span<const GraphId> branches);

}  // namespace graphlens::onnx
