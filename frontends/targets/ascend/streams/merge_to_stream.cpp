#include <algorithm>
#include <array>

#include "frontends/targets/ascend/passes.h"
#include "frontends/targets/ascend/streams/flow_ops.h"

namespace graphlens::ascend {
namespace {

/// These inputs of a Merge get no StreamActive here: another of GE's passes adds those for loops.
constexpr auto loop_entries =
    std::to_array<std::string_view>({"Enter", "RefEnter", "NextIteration", "RefNextIteration"});

void lower_merge(Rewriter& rewriter, NodeId node) {
  const Index& index = rewriter.index();
  const Node& merge = index[node];
  const bool is_multi_batch = merge.attribute("mbatch-inserted-node") != nullptr;
  if (is_multi_batch && text_of(merge.attribute("_stream_label")) == merge.name.text()) return;

  NodeDraft& lowered = rewriter.edit(node);
  if (is_multi_batch) {
    sort_attributes(lowered.set_string("_stream_label", merge.name.text()));
  } else {
    set_ge_op(rewriter.model(), lowered, "StreamMerge");
    if (!is_ge(rewriter.model()))
      state_ge_types(rewriter.model(), lowered, {}, output_types(rewriter.checked(), node));
  }
  for (const ValueId input : index.inputs(node)) {
    const NodeId producer = input ? index[input].producer : NodeId();
    if (!producer || std::ranges::contains(loop_entries, op_of(index[producer]))) continue;
    const Name name = index[producer].name;
    const NodeDraft& active =
        add_stream_active(rewriter, node, name, name, merge.name, merge.integer(flow_group_attribute));
    lowered.control_inputs.push_back(active.name);
  }
}

}  // namespace

void merge_to_stream(Rewriter& rewriter, const PassOptions& /*options*/) {
  rewriter.keep_unread();
  for (const NodeId node : rewriter.index().nodes()) {
    if (is_unlowered_merge(rewriter.index()[node])) lower_merge(rewriter, node);
  }
}

}  // namespace graphlens::ascend
