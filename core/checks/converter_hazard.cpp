#include "core/diagnostics/check.h"

namespace graphlens {

constexpr Check checks::converter_hazard{
    .summary = "A converter would refuse this part of the model, or change its result.",
    .meaning =
        "The model is valid, but a converter on the way to the target is known to mishandle this "
        "pattern. It is an error where the converter refuses, and a warning where it changes the "
        "result. `--target mindspore-lite` reports it, and so do previews of that converter's passes.",
    .example = R"(
<ir_version: 8, opset_import: ["": 17]>
main (float[2, 2] x) => (float[2, 2] y) {
  y = Einsum<equation = "ij->ji">(x)
}
)",
    .fault = R"(Einsum<equation = "ij->ji">)",
    .mend = "Transpose<perm = [1, 0]>",
    .flags = "--target mindspore-lite",
    .cure = "Rewrite the pattern before converting the model; each diagnostic says how."};

}  // namespace graphlens
