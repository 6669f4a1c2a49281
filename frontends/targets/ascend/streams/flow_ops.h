#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "frontends/targets/ascend/ge_nodes.h"

namespace graphlens::ascend {

constexpr std::string_view flow_group_attribute = "_control_flow_group";

inline bool is_switch(const Node& node) { return op_of(node) == "Switch" || op_of(node) == "RefSwitch"; }
inline bool is_unlowered_merge(const Node& node) {
  return op_of(node) == "Merge" || op_of(node) == "RefMerge";
}
inline bool is_merge(const Node& node) { return is_unlowered_merge(node) || node.op == "StreamMerge"; }
inline bool is_copy(const Node& node) { return op_of(node) == "MemcpyAsync"; }

/// Adds `<named_after>_StreamActive`, which waits for a node and then starts the stream `label`.
NodeDraft& add_stream_active(Rewriter& rewriter, NodeId place, Name named_after, Name awaited, Name label,
                             std::optional<std::int64_t> flow_group);

}  // namespace graphlens::ascend
