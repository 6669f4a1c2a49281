#include "core/diagnostics/check.h"

namespace graphlens {

constexpr Check checks::invalid_attribute{
    .summary = "An attribute is unknown to the op, or has a wrong type or value.",
    .meaning =
        "The op has no such attribute at the model's opset, or wants another type, or does not allow "
        "the value, such as an axis that the input does not have. If the attribute has become an "
        "input, the message says so.",
    .example = R"(
main (float[2, 4] x) => (float[2, 4] y) {
  y = Softmax<axis = 2>(x)
}
)",
    .fault = "axis = 2",
    .mend = "axis = 1",
    .cure =
        "Correct the name, the type or the value. Pass an attribute that has become an input as an "
        "initializer."};

}  // namespace graphlens
