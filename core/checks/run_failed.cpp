#include "core/diagnostics/check.h"

namespace graphlens {

constexpr Check checks::run_failed{
    .summary = "The runtime could not load or run the model.",
    .meaning =
        "The runtime refused the model, or stopped at a node, with the inputs that it was given. The message "
        "quotes the runtime.",
    .cure =
        "Check the model and the inputs' shapes and dtypes, then look at the node that the message names."};

}  // namespace graphlens
