#include "core/diagnostics/check.h"

namespace graphlens {

constexpr Check checks::unsupported_op{
    .summary = "The target cannot run this op, or not with these dtypes.",
    .meaning =
        "The model may be valid, but the runtime that `--target` names has no implementation of the "
        "op at this opset or for this dtype. A target describes one version of its runtime.",
    .example = R"(
<ir_version: 8, opset_import: ["": 17]>
main (float[1, 1] x) => (float y) {
  y = Det(x)
}
)",
    .fault = "Det(x)",
    .mend = "Squeeze(x)",
    .flags = "--target tensorrt",
    .cure =
        "Express the op through others, change the dtype or the opset, or supply a plugin. If your "
        "version of the runtime has the op, write a target file that says so."};

}  // namespace graphlens
