#include "core/diagnostics/check.h"

namespace graphlens {

constexpr Check checks::missing_opset{
    .summary = "A node uses a domain that the model does not import.",
    .meaning =
        "What an op means depends on the version of its domain, and `opset_import` is the only place "
        "that states it. A function has imports of its own. Imports are often lost when nodes are "
        "added by hand or models are merged.",
    .example = R"(
<ir_version: 8, opset_import: ["": 17]>
main (float[4] x) => (float[4] y) {
  y = ai.onnx.ml.Binarizer<threshold = 0.5>(x)
}
)",
    .fault = R"("": 17)",
    .mend = R"("": 17, "ai.onnx.ml": 3)",
    .cure = "Add the domain to `opset_import`, at the version that the nodes were written for.",
    .needs_whole_model = true};

}  // namespace graphlens
