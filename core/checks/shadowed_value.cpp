#include <fmt/format.h>

#include "core/diagnostics/check.h"
#include "core/index/labels.h"

namespace graphlens {
namespace {

Diagnostic report_shadowing(const Index& index, ValueId outer, ValueId inner) {
  const ValueEntry& entry = index[inner];
  const GraphEntry& graph = index[entry.graph];
  Anchor at = at_node(index, graph.owner, Part::attribute,
                      static_cast<std::size_t>(graph.attribute - index[graph.owner].attributes.data()));
  at.value = entry.name;
  return {.code = Code::shadowed_value,
          .severity = Severity::warning,
          .at = at,
          .message = fmt::format("{} in the {} of {} hides an outer value of that name",
                                 describe(index, inner), graph.attribute->name, describe(index[graph.owner])),
          .related = {definition_of(index, outer, "first defined")},
          .help = "Some runtimes refuse this, or read the outer value. Rename one of the two."};
}

void check_shadowing(const CheckContext& context) {
  for (const auto [outer, inner] : context.index.redefinitions()) {
    if (!context.index[inner].is_ambiguous)
      context.found.push_back(report_shadowing(context.index, outer, inner));
  }
}

}  // namespace

constexpr Check checks::shadowed_value{
    .summary = "A subgraph's input or initializer hides a value of a graph around it.",
    .meaning =
        "Within the subgraph the name means the inner value, and the outer one cannot be reached. Such a "
        "model runs, so this is a warning, but tools that flatten or rename graphs may confuse the two.",
    .example = R"(
main (int64 n, float[4] x) => (float[4] y) {
  y = Loop(n, "", x) <body = step (int64 i, bool go, float[4] x) => (bool again, float[4] next) {
    again = Identity(go)
    next = Relu(x)
  }>
}
)",
    .fault = "x) => (bool again, float[4] next) {\n    again = Identity(go)\n    next = Relu(x)",
    .mend = "state) => (bool again, float[4] next) {\n    again = Identity(go)\n    next = Relu(state)",
    .cure = "Rename the inner value.",
    .run = check_shadowing};

}  // namespace graphlens
