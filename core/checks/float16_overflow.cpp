#include "core/diagnostics/check.h"

namespace graphlens {

constexpr Check checks::float16_overflow{.summary = "A float16 value exceeded 65,504 in a run.",
                                         .meaning =
                                             "The value becomes infinite on hardware that computes in "
                                             "float16. A CPU that computes in float32 can hide this.",
                                         .cure = "Keep the node in float32, or scale its inputs down."};

}  // namespace graphlens
