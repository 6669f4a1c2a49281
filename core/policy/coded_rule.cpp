#include "core/policy/coded_rule.h"

#include <array>

namespace graphlens {

std::span<const CodedRule> common_rules() {
  static constexpr auto all = std::to_array<CodedRule>({
      {rules::missing_op, "The target has no implementation of the op.",
       "Express the op through others; or, if you supply it as a plugin, declare it in graphlens.toml."},
      {rules::op_opset, "The target has the op, but not at the opset that the model imports.",
       "Export the model at an opset at which the target has the op."},
      {rules::op_dtype, "The target has the op, but not for these dtypes.",
       "Cast the op's inputs to a dtype that the target takes, and cast the result back."},
      {rules::opset_version, "The model imports an opset that is newer or older than the target supports.",
       "Export the model at an opset that the target supports."},
      {rules::ir_version, "The model's IR version is newer than the target reads.",
       "Export the model with a lower IR version."},
      {rules::model_format,
       "The target describes models of another format, so this one was not checked against it.",
       "Choose a target for the model's format."},
      {rules::dead_branch,
       "The target works out the shapes even in a branch that a constant rules out, and they do not fit "
       "there.",
       "Replace the If by the branch that it takes, as the pass fold-constants does."},
      {rules::falls_back,
       "The target leaves the node to another, as onnxruntime's CUDA provider leaves nodes to the CPU. The "
       "model runs, but the node's inputs and outputs are copied between the two.",
       "If speed matters, change the node's op, dtype or opset to one that the target runs itself."},
  });
  return all;
}

}  // namespace graphlens
