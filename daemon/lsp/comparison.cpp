#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>

#include "core/diff/diff.h"
#include "core/text/text_view.h"
#include "daemon/lsp/methods.h"
#include "daemon/lsp/wire.h"
#include "daemon/methods/convert.h"
#include "daemon/methods/passes.h"
#include "daemon/workspace/document.h"

namespace graphlens::lsp {
namespace {

/// The two sides of a unified diff. Each hunk's header is a comment on both.
Json abridged_json(std::string_view unified) {
  constexpr int header_lines = 2;
  std::string before;
  std::string after;
  for (const auto piece : std::views::split(unified, '\n') | std::views::drop(header_lines)) {
    const std::string_view line(piece);
    if (line.empty()) continue;
    const std::string text =
        line.front() == '@' ? fmt::format("# {}\n", line) : fmt::format("{}\n", line.substr(1));
    if (line.front() != '+') before += text;
    if (line.front() != '-') after += text;
  }
  return {{"before", std::move(before)}, {"after", std::move(after)}, {"abridged", true}};
}

Json texts_json(const Analysis& before, const Analysis& after, const Task& task) {
  const TextView old_view(before);
  const TextView new_view(after);
  if (std::max(old_view.line_count(), new_view.line_count()) > lines_per_page) {
    return abridged_json(diff_models(before, after, {}, task).text);
  }
  return {{"before", old_view.page(1, lines_per_page)},
          {"after", new_view.page(1, lines_per_page)},
          {"abridged", false}};
}

Json preview_json(const AnalysisPtr& original, const Request& request) {
  const auto [before, after] = run_requested_passes(request.params(), original, request.task());
  return texts_json(*before, *after, request.task());
}

struct Saved {
  Settings settings;
  Snapshot snapshot;
};

Saved load(const Request& request, std::string_view field) {
  const auto session = session_of(request);
  const std::string path = request.params().model_path(field);
  Saved saved{.settings = settings_for(request.services(), session->model(path)->input())};
  saved.snapshot = load_saved(request.services(), path, saved.settings, request.task());
  if (!saved.snapshot.analysis) throw unreadable_error(path, *saved.snapshot.revision);
  return saved;
}

Json compare(Request& request) {
  const Params& params = request.params();
  if (params.has("passes") && params.has("newPath"))
    Params::reject("passes", "and 'newPath' exclude each other");
  const auto [settings, now] = load(request, "path");
  if (params.has("passes")) return preview_json(now.analysis, request);
  if (params.has("newPath"))
    return texts_json(*now.analysis, *load(request, "newPath").snapshot.analysis, request.task());
  if (!now.before) {
    throw RpcError(ErrorCode::request_failed,
                   fmt::format("no earlier save of {} has been seen; ask again after its next save",
                               params.model_path()));
  }
  const AnalysisPtr before =
      now.document->analyze(*now.before, settings.options_for(*now.before->model), request.task());
  return texts_json(*before, *now.analysis, request.task());
}

}  // namespace

Methods comparison_methods() { return {{"graphlens/compare", compare}}; }

}  // namespace graphlens::lsp
