#include "core/diagnostics/check.h"

namespace graphlens {

constexpr Check checks::missing_attribute{
    .summary = "A node lacks an attribute that its op requires.",
    .meaning = "The attribute has no default, so the op is not defined without it.",
    .example = R"(
main (float[4] x) => (int64[4] y) {
  y = Cast(x)
}
)",
    .fault = "Cast(x)",
    .mend = "Cast<to = 7>(x)",
    .cure = "Add the attribute that the message names."};

}  // namespace graphlens
