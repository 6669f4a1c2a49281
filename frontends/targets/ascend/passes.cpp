#include "frontends/targets/ascend/passes.h"

#include "core/passes/registry.h"
#include "frontends/ge/backend.h"
#include "frontends/tensorflow/backend.h"

namespace graphlens::ascend {
namespace {

std::vector<Pass> pass_list() {
  using Kind = PassOption::Kind;
  std::vector<Pass> list{
      {.name = "fuse-scopes",
       .summary = "Make one op of each name scope that matches a pattern, such as LayerNorm's",
       .run = fuse_scopes,
       .options = {{"patterns", Kind::path, "A TOML file of more patterns", ""},
                   {"strict", Kind::flag, "Leave the scopes that GE itself would skip", "false"}}},
      {.name = "tf-to-ge",
       .summary = "Map TensorFlow's ops, ports and attributes to GE's",
       .run = tf_to_ge,
       .options = {{"training", Kind::flag, "Give Squeeze the descriptors of GE's training mode", "false"}},
       .repeats = false,
       .target = ge::backend},
      {.name = "infer-layouts",
       .summary = "Copy a layout to each port that has none, from the port that it is connected to",
       .run = infer_layouts,
       .target = ge::backend},
      {.name = "merge-to-stream",
       .summary = "Lower Merge to StreamMerge, with a StreamActive for each input",
       .run = merge_to_stream,
       .repeats = false},
      {.name = "switch-to-stream",
       .summary = "Lower the Switches of each predicate to StreamSwitches and control edges",
       .run = switch_to_stream,
       .options = {{"tailing", Kind::flag, "Join only the Switches of one `_hccl_fused_group`", "false"}},
       .repeats = false},
  };
  for (Pass& pass : list) pass.imitates_converter = true;
  return list;
}

}  // namespace

void register_with_formats() {
  static const std::vector<Pass> list = pass_list();
  register_passes(tensorflow::backend(), list);
  register_passes(ge::backend(), list);
}

}  // namespace graphlens::ascend
