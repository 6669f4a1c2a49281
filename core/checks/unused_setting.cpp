#include "core/diagnostics/check.h"

namespace graphlens {

constexpr Check checks::unused_setting{
    .summary = "A setting in graphlens.toml applies to nothing.",
    .meaning =
        "A `[[model]]` path matches no file, or a shape is given for an input that none of the models it "
        "covers has. It is probably mistyped, so the checks that it asks for are not made.",
    .cure = "Correct the path or the name, or delete the setting."};

}  // namespace graphlens
