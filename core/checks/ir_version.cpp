#include "core/diagnostics/check.h"

namespace graphlens {

constexpr Check checks::ir_version{
    .summary = "The model's IR version is missing, or does not fit the model.",
    .meaning =
        "The IR version says which revision of the file format a model follows. Runtimes refuse a "
        "model that has none, one whose version is newer than they know, and one that breaks the "
        "rules of its own version.",
    .example = R"(
<opset_import: ["": 17]>
main (float[4] x) => (float[4] y) {
  y = Relu(x)
}
)",
    .fault = "<opset_import",
    .mend = "<ir_version: 8, opset_import",
    .cure =
        "Set `ir_version`. `onnx.helper.make_model` writes the newest that the installed onnx knows, so "
        "pass a lower one for an older runtime.",
    .needs_whole_model = true};

}  // namespace graphlens
