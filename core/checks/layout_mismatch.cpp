#include "core/diagnostics/check.h"

namespace graphlens {

constexpr Check checks::layout_mismatch{
    .summary = "A value has another memory layout than its reader expects.",
    .meaning =
        "In a compiler's graph, each end of an edge states a layout, such as NCHW or NHWC, and the two "
        "differ. It is a warning, since a later stage may insert the conversion. ONNX values carry no "
        "layout; a wrong one shows there as a `shape-mismatch`, if at all.",
    .example = R"(
graph {
  op { name: "x" type: "Data" output_desc { dtype: DT_FLOAT layout: "NCHW" } }
  op { name: "end" type: "NetOutput" input: "x:0" input_desc { dtype: DT_FLOAT layout: "NHWC" } }
}
)",
    .fault = "NHWC",
    .mend = "NCHW",
    .cure = "Insert a conversion between the two nodes, or correct the stated layout."};

}  // namespace graphlens
