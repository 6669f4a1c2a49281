#include "core/diagnostics/check.h"
#include "core/query/scales.h"

namespace graphlens {
namespace {

// The rules of ops report the other faults of this code.
void check_small_scales(const CheckContext& context) {
  context.found.append_range(find_broken_scales(context.analysis, ScalePlace::memory, context.task));
}

}  // namespace

constexpr Check checks::quantization{
    .summary = "Quantization parameters do not fit each other or their tensor.",
    .meaning =
        "A scale and its zero point must have the same shape. Per-channel parameters need one value "
        "for each index of the quantized axis, and the zero point needs a dtype that the op allows. "
        "A quantization annotation must name tensors that exist. A scale that is not finite, is a million or "
        "more, or is 0 and divided by, is a warning: calibration went wrong. Scales of over 1,024 bytes are "
        "read only with `--weights`.",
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
        "axis 0. Otherwise quantize the model again.",
    .run = check_small_scales,
    .stage = CheckStage::types};

}  // namespace graphlens
