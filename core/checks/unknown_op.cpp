#include "core/diagnostics/check.h"

namespace graphlens {

constexpr Check checks::unknown_op{
    .summary = "No version of the node's domain has this op.",
    .meaning =
        "In a domain whose ops are known, which includes one in which the model defines functions, "
        "this is an error: the name is mistyped, a custom op was left in the default domain, or a "
        "function was lost. For any other domain it is one warning for each op type, and the node's "
        "outputs are taken as declared, or as unknown. So it is for an op of a compiler's graph that the "
        "catalogue lacks.",
    .example = R"(
main (float[4] x) => (float[4] y) {
  y = ReLU(x)
}
)",
    .fault = "ReLU",
    .mend = "Relu",
    .cure =
        "Correct the name or the domain, or restore the function. Declare ops of your own in "
        "`graphlens.toml`."};

}  // namespace graphlens
