#include "core/diagnostics/check.h"

namespace graphlens {

constexpr Check checks::opset_mismatch{
    .summary = "The op does not exist at the opset that the model imports.",
    .meaning =
        "The domain has the op, but only from a later version on, or it has since been removed. The message "
        "names the versions. This happens when an opset number is changed without converting the nodes.",
    .example = R"(
<ir_version: 8, opset_import: ["": 13]>
main (float[4] x) => (float[4] y) {
  y = HardSwish(x)
}
)",
    .fault = R"("": 13)",
    .mend = R"("": 14)",
    .cure =
        "Export again at an opset that has the op. Changing the number alone can alter the meaning of "
        "other nodes; `onnx.version_converter` converts them too."};

}  // namespace graphlens
