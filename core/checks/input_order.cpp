#include <fmt/format.h>

#include "core/checks/checks.h"
#include "core/index/labels.h"

namespace graphlens {

void check_input_order(const Analysis& analysis, std::vector<Diagnostic>& found) {
  const Index& index = analysis.index();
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

}  // namespace graphlens
