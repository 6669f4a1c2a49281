#include "core/diagnostics/check.h"

namespace graphlens {

constexpr Check checks::non_finite_value{
    .summary = "A run produced NaN or infinity that reaches an output.",
    .meaning =
        "The diagnostic stands at the first node whose inputs are finite and whose result is not. A value "
        "that is masked or discarded before it reaches an output is not reported.",
    .cure = "Guard the operation, for example with an epsilon or a clamp, or correct the inputs."};

}  // namespace graphlens
