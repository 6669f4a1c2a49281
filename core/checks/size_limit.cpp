#include "core/diagnostics/check.h"

namespace graphlens {

constexpr Check checks::size_limit{
    .summary = "The model runs only at some input sizes.",
    .meaning =
        "A node puts a condition on a free size, such as an upper bound or a divisor. It is a note, and an "
        "error where `--dim` asks for a size that breaks the condition.",
    .cure = "Keep the inputs within the condition, or change the node that the message names."};

}  // namespace graphlens
