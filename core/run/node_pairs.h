#pragma once

#include "core/run/program.h"

namespace graphlens {

/// For each node of the new model, the old one's that `diff_models` pairs it with once both are rid of their
/// conversions. Those are never paired: quantization adds more of them than the model had nodes.
IdVector<NodeId, NodeId> pair_nodes(const Program& before, const Program& after, const Task& task);

/// Whether it is a conversion with a scale.
bool is_quantization(const Program& program, NodeId node);

/// The value before any conversions.
ValueId unconverted(const Program& program, ValueId value);

}  // namespace graphlens
