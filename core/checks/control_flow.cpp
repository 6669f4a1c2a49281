#include "core/diagnostics/check.h"

namespace graphlens {

constexpr Check checks::control_flow{
    .summary = "The model's control flow cannot run.",
    .meaning =
        "Branches and loops that are built from single nodes do not fit together: a Switch's predicate "
        "is no scalar bool, or a value enters or leaves a loop's frame without its Enter or Exit. A "
        "node that needs both branches of one predicate never runs, which is a warning. For control "
        "flow by subgraphs, as ONNX has it, see `subgraph-signature`.",
    .example = R"(
node { name: "p" op: "Placeholder" attr { key: "dtype" value { type: DT_BOOL } } }
node { name: "s" op: "Switch" input: "p" input: "p" attr { key: "T" value { type: DT_BOOL } } }
node { name: "y" op: "LogicalOr" input: "s:0" input: "s:1" }
)",
    .fault = R"(input: "s:1")",
    .mend = R"(input: "p")",
    .cure =
        "Join the two branches of a Switch with a Merge. Restore a missing Enter or Exit, or export the "
        "model again."};

}  // namespace graphlens
