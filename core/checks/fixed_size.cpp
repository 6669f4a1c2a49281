#include "core/diagnostics/check.h"

namespace graphlens {

constexpr Check checks::fixed_size{
    .summary = "A size is declared free, but only one value of it runs.",
    .meaning =
        "An input's dimension has a name or is left open, yet a node needs it to be one number, often "
        "because the exporter recorded the example's size as a constant. It is a warning, and an error where "
        "`--dim` asks for another size.",
    .cure =
        "Export the model again so that the size is computed from the input, or declare the size as that "
        "number."};

}  // namespace graphlens
