#include <fmt/format.h>

#include "core/diagnostics/check.h"
#include "core/index/labels.h"

namespace graphlens {
namespace {

void check_input_order(const CheckContext& context) {
  const auto& [analysis, index, task, found] = context;
  if (!index.has_control_inputs()) return;
  for (const NodeId node : index.nodes()) {
    const NodeDetails& details = *index[node].details;
    if (!details.input_after_control || details.control_inputs.empty()) continue;
    const Anchor at = at_node(index, node, Part::input, *details.input_after_control);
    found.push_back(
        {.code = Code::input_order,
         .at = at,
         .message = fmt::format(
             "{} lists the input '{}' after the control input '{}', but control inputs must come last",
             describe(index[node]), at.value, details.control_inputs.front()),
         .fixes = {{.title = "Move the control inputs to the end",
                    .safe = true,
                    .edit = edit::OrderInputs{node}}}});
  }
}

}  // namespace

constexpr Check checks::input_order{
    .summary = "A data input is listed after a control input.",
    .meaning =
        "Where a node lists both kinds of input together, the control inputs (`^name`) must come "
        "last. ONNX has no control inputs.",
    .example = R"(
node { name: "x" op: "Placeholder" attr { key: "dtype" value { type: DT_BOOL } } }
node { name: "ready" op: "NoOp" }
node { name: "y" op: "LogicalNot" input: "^ready" input: "x" }
)",
    .fault = R"(input: "^ready" input: "x")",
    .mend = R"(input: "x" input: "^ready")",
    .cure = "`graphlens fix` moves the control inputs to the end of the list.",
    .run = check_input_order};

}  // namespace graphlens
