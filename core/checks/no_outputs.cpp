#include "core/diagnostics/check.h"
#include "core/index/index.h"

namespace graphlens {
namespace {

void check_has_outputs(const CheckContext& context) {
  if (!context.index[main_graph].outputs.empty() || !context.index.rules().lists_inputs_and_outputs) return;
  context.found.push_back({.code = Code::no_outputs,
                           .at = {.graph = main_graph},
                           .message = "the main graph has no outputs, so running it returns nothing",
                           .help = "List the values that the model is to return as the graph's outputs."});
}

}  // namespace

constexpr Check checks::no_outputs{
    .summary = "The graph has no outputs.",
    .meaning =
        "A graph that returns nothing computes nothing, and cannot be run. Its list of outputs was "
        "probably never filled, or was cleared in an edit.",
    .example = R"(
main (float[4] x) => () {
  y = Relu(x)
}
)",
    .fault = "=> ()",
    .mend = "=> (float[4] y)",
    .cure = "Declare the values that you want as outputs of the graph.",
    .run = check_has_outputs,
    .needs_whole_model = true};

}  // namespace graphlens
