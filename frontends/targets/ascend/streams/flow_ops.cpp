#include "frontends/targets/ascend/streams/flow_ops.h"

#include <fmt/format.h>

#include <array>

namespace graphlens::ascend {

NodeDraft& add_stream_active(Rewriter& rewriter, NodeId place, Name named_after, Name awaited, Name label,
                             std::optional<std::int64_t> flow_group) {
  NodeDraft& active =
      add_ge_node(rewriter, place, "StreamActive", fmt::format("{}_StreamActive", named_after), {});
  active.control_inputs = {awaited};
  active.set_strings("_active_label_list", std::array{label.text()});
  active.set_string("_switch_branch_node_label", active.name.text());
  if (flow_group) active.set_integer(flow_group_attribute, *flow_group);
  state_ge_types(rewriter.model(), active, {}, {});
  return active;
}

}  // namespace graphlens::ascend
