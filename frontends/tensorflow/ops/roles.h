#pragma once

#include <cstdint>
#include <string_view>

#include "core/ir/node.h"
#include "frontends/tensorflow/ops/catalogue.h"

/// What ops are to their graph, beyond what their definitions say.
namespace graphlens::tensorflow {

/// TensorFlow 1's control flow. Each also stands for its twin that passes references.
enum class Flow : std::uint8_t { none, switch_, merge, enter, exit, next_iteration, loop_condition, trigger };

Flow flow_of(std::string_view op);
NodeRole role_of(std::string_view op);
/// Whether equal inputs give equal outputs, with no other effect.
bool is_pure(const OpDef& def);
/// Whether running it matters though nothing reads it.
bool has_effect(const OpDef& def);

}  // namespace graphlens::tensorflow
