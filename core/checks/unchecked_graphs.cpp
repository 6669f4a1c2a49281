#include <fmt/format.h>

#include "core/diagnostics/check.h"
#include "core/index/index.h"

namespace graphlens {
namespace {

void check_unread_graphs(const CheckContext& context) {
  const std::size_t unread = context.index.model().unread_graphs;
  if (unread == 0) return;
  context.found.push_back(
      {.code = Code::unchecked_graphs,
       .severity = Severity::warning,
       .message = fmt::format("the file holds {} graphs, and only the first is checked", unread + 1)});
}

}  // namespace

constexpr Check checks::unchecked_graphs{
    .summary = "The file holds further graphs, which are not checked.",
    .meaning =
        "Some files hold a graph for each purpose, such as one for serving and one for training. Only the "
        "first is read, so no result says anything of the others. It is never an error.",
    .cure = "Save the graph that you need in a file of its own.",
    .run = check_unread_graphs};

}  // namespace graphlens
