#include "core/diagnostics/check.h"

namespace graphlens {

constexpr Check checks::quantization{
    .summary = "Quantization parameters do not fit each other or their tensor.",
    .meaning =
        "A scale and its zero point must have the same shape. Per-channel parameters need one value "
        "for each index of the quantized axis, and the zero point needs a dtype that the op allows. "
        "A quantization annotation must name tensors that exist.",
    .example = R"(
main (int8[2, 3] q) => (float[2, 3] y)
<float[2] scale = {0.1, 0.2}>
{
  y = DequantizeLinear(q, scale)
}
)",
    .fault = "DequantizeLinear(",
    .mend = "DequantizeLinear<axis = 0>(",
    .cure =
        "Check `axis` first: it is 1 by default, while a Conv's weights are usually quantized along "
        "axis 0. Otherwise quantize the model again."};

}  // namespace graphlens
