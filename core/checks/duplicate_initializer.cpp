#include <fmt/format.h>

#include <algorithm>

#include "core/diagnostics/check.h"
#include "core/diagnostics/quirks.h"
#include "core/index/index.h"
#include "core/io/weights.h"
#include "core/support/hash.h"

namespace graphlens {
namespace {

/// Reads large tensors too, since dropping one is safe only if both hold the same data.
bool are_identical(const Model& model, const Tensor& a, const Tensor& b, const Task& task) {
  if (a.dtype != b.dtype || !std::ranges::equal(a.dims, b.dims) || a.sparse != nullptr || b.sparse != nullptr)
    return false;
  if (a.dtype == DType::string) return std::ranges::equal(a.strings, b.strings);
  if (a.place == DataPlace::memory && b.place == DataPlace::memory) return a.bytes == b.bytes;
  const auto digest = [&](const Tensor& tensor) {
    std::uint64_t hash = 0;
    stream_weights(model, tensor, [&](std::string_view piece) {
      task.throw_if_cancelled();
      hash = hash_mix(hash, hash_bytes(piece));
    });
    return hash;
  };
  try {
    return digest(a) == digest(b);
  } catch (const FileChanged&) {
    throw;
  } catch (const IoError&) {
    return false;
  }
}

Diagnostic report_initializer(const Index& index, ValueId first, ValueId second, const Task& task) {
  const bool is_identical =
      are_identical(index.model(), *index[first].initializer, *index[second].initializer, task);
  const bool is_tolerable =
      index[second].graph == main_graph &&
      index[first].initializer->dtype == index[second].initializer->dtype &&
      std::ranges::equal(index[first].initializer->dims, index[second].initializer->dims);
  Diagnostic diagnostic{.code = Code::duplicate_initializer,
                        .at = at_value(index, second),
                        .message = fmt::format("initializer '{}' is defined twice, with {} data",
                                               index[second].name, is_identical ? "the same" : "different"),
                        .related = {definition_of(index, first, "first defined")},
                        .quirk = is_tolerable ? quirks::duplicate_initializer : std::string_view()};
  diagnostic.fixes.push_back(
      {.title = "Drop the second copy", .safe = is_identical, .edit = edit::RemoveInitializer{second}});
  if (!is_identical)
    diagnostic.help = "Runtimes differ in which of the two they use. Give each its own name.";
  return diagnostic;
}

void check_initializers(const CheckContext& context) {
  const auto& [analysis, index, task, found] = context;
  for (const auto [first, second] : index.redefinitions()) {
    if (index[second].is_ambiguous && index[second].kind == ValueKind::initializer)
      found.push_back(report_initializer(index, first, second, task));
  }
}

}  // namespace

constexpr Check checks::duplicate_initializer{
    .summary = "Two initializers have the same name.",
    .meaning =
        "The initializers of a graph must have distinct names. Runtimes that accept a duplicate keep "
        "one of the two, which may not be the one that was meant.",
    .example = R"(
main (float[2] x) => (float[2] y)
<float[2] w = {1, 2}, float[2] w = {1, 2}>
{
  y = Mul(x, w)
}
)",
    .fault = ", float[2] w = {1, 2}>",
    .mend = ">",
    .cure =
        "If the two are identical, `graphlens fix` drops one. Otherwise remove the stale one, or rename "
        "one along with its readers.",
    .run = check_initializers};

}  // namespace graphlens
