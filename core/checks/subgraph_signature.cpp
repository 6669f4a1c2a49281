#include "core/diagnostics/check.h"

namespace graphlens {

constexpr Check checks::subgraph_signature{
    .summary = "A subgraph has the wrong number of inputs or outputs for its node.",
    .meaning =
        "Both branches of an If take nothing, and return as many values as the node. A Loop's body "
        "takes the iteration number, the condition and the carried values, and returns the "
        "condition, the carried values and the scan outputs. A Scan's body takes one value for each "
        "state and each scanned input. Dtypes that disagree across a subgraph are a `type-mismatch`.",
    .example = R"(
main (bool c, float[4] x) => (float[4] y) {
  y = If(c) <
    then_branch = yes () => (float[4] a) { a = Relu(x) },
    else_branch = no () => (float[4] b, float[4] t) { t = Abs(x) b = Neg(t) }
  >
}
)",
    .fault = "(float[4] b, float[4] t)",
    .mend = "(float[4] b)",
    .cure = "Add or remove inputs and outputs until the subgraph and its node agree."};

}  // namespace graphlens
