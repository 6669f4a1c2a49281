#include "core/diagnostics/check.h"

namespace graphlens {

constexpr Check checks::type_mismatch{
    .summary = "A value has a dtype that is not allowed where it is used.",
    .meaning =
        "The op does not take this dtype, or two inputs that must agree do not, or a declared type "
        "contradicts the computed one. ONNX never converts a dtype implicitly. A conversion to "
        "float16 that missed some tensors is a common cause.",
    .example = R"(
main (float[4] x, float16[4] bias) => (float[4] y) {
  y = Add(x, bias)
}
)",
    .fault = "y = Add(x, bias)",
    .mend = "wide = Cast<to = 1>(bias)\n  y = Add(x, wide)",
    .cure =
        "Convert the weight or correct the declaration that the related notes point to, or insert a Cast."};

}  // namespace graphlens
