#include "core/diagnostics/check.h"
#include "core/index/index.h"

namespace graphlens {
namespace {

void check_syntax(const CheckContext& context) {
  for (const SyntaxError& error : context.index.model().syntax_errors) {
    context.found.push_back({.code = Code::unreadable_model, .message = error.message, .text = error.where});
  }
}

}  // namespace

constexpr Check checks::unreadable_model{
    .summary = "The file cannot be read as a model.",
    .meaning =
        "The file is empty, cut off, in another format or past one of the reader's limits, or its "
        "text has a syntax error. The message says which, and where.",
    .example = R"(
main (float[4] x) => (float[4] y) {
  y = Relu(x
}
)",
    .fault = "Relu(x",
    .mend = "Relu(x)",
    .cure =
        "Export or download the model again. A Git LFS pointer needs `git lfs pull`, and a PyTorch "
        "checkpoint needs `torch.onnx.export`. In a text model, mend the place that the message names.",
    .run = check_syntax};

}  // namespace graphlens
