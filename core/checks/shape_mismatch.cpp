#include "core/diagnostics/check.h"

namespace graphlens {

constexpr Check checks::shape_mismatch{
    .summary = "Shapes that must agree do not.",
    .meaning =
        "The inputs' shapes do not fit the op: they do not broadcast, a MatMul's inner dimensions or "
        "a Conv's channels differ, or a Reshape changes the number of elements. Or a declared shape "
        "contradicts the computed one. A mismatch that depends on a symbolic dimension shows only "
        "when `--input-shape` gives it a size.",
    .example = R"(
main (float[N, 8] x, float[4, 8] w) => (float[N, 4] y) {
  y = MatMul(x, w)
}
)",
    .fault = "y = MatMul(x, w)",
    .mend = "wt = Transpose(w)\n  y = MatMul(x, wt)",
    .cure =
        "Follow the related notes to where each dimension comes from, and correct the wrong one. If "
        "only the declaration of an inner value is stale, `graphlens fix` drops it."};

}  // namespace graphlens
