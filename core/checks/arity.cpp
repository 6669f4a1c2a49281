#include "core/diagnostics/check.h"

namespace graphlens {

constexpr Check checks::arity{
    .summary = "A node has too few or too many inputs or outputs.",
    .meaning =
        "An op, or a function, takes a certain number of inputs and gives a certain number of "
        "outputs, and those that are required may not be left empty. The numbers can change between "
        "opsets: many attributes have become inputs.",
    .example = R"(
main (float[4] x) => (float[4] y) {
  y = Add(x, x, x)
}
)",
    .fault = "Add",
    .mend = "Sum",
    .cure =
        "Give the node the inputs and outputs of its op at the model's opset. To skip an optional input "
        "before another, write an empty name."};

}  // namespace graphlens
