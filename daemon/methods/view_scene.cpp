#include "daemon/methods/view_scene.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <mutex>

#include "core/index/labels.h"
#include "core/support/hash.h"
#include "core/view/place.h"
#include "daemon/methods/convert.h"
#include "daemon/methods/passes.h"
#include "daemon/methods/view_heat.h"
#include "daemon/rpc/request.h"
#include "daemon/services.h"
#include "daemon/workspace/document.h"
#include "protocol/escape.h"

namespace graphlens {

struct RequestedScene::Comparison {
  /// What it was made from: the request's model, and the passes with their files or the other model.
  AnalysisPtr model;
  std::string passes;
  std::vector<std::optional<FileStamp>> pass_files;
  AnalysisPtr before;

  AnalysisPtr after;
  ModelDiff diff;
  Json skipped = Json::array();
};

namespace {

using Comparison = RequestedScene::Comparison;
using ComparisonPtr = std::shared_ptr<const Comparison>;

constexpr std::int64_t usual_limit = 600;
constexpr std::int64_t highest_limit = 2000;
constexpr std::int64_t usual_radius = 3;
constexpr std::int64_t widest_radius = 1000;

/// Each click in a view is a request, and must not run the passes again. The last comparison is kept for a
/// while.
class RecentComparison {
 public:
  ComparisonPtr find(const Comparison& wanted) {
    const std::scoped_lock lock(mutex_);
    const bool fits = kept_ && kept_->model == wanted.model && kept_->passes == wanted.passes &&
                      kept_->pass_files == wanted.pass_files &&
                      (!wanted.passes.empty() || kept_->before == wanted.before);
    return fits ? kept_ : nullptr;
  }

  void keep(ComparisonPtr comparison, Workers& workers) {
    const std::scoped_lock lock(mutex_);
    kept_.swap(comparison);
    workers.post_after(std::chrono::minutes(2), [this, use = ++uses_] {
      const std::scoped_lock later(mutex_);
      if (use == uses_) kept_.reset();
    });
  }

 private:
  std::mutex mutex_;
  ComparisonPtr kept_;
  std::uint64_t uses_ = 0;
};

ComparisonPtr comparison_for(Request& request) {
  const Params& params = request.params();
  Comparison wanted{.model = request.analysis(),
                    .passes = fmt::to_string(fmt::join(params.texts("passes"), ",")),
                    .after = request.analysis()};
  const std::array ways{!wanted.passes.empty(), params.has("oldPath"), params.flag("previous")};
  if (std::ranges::count(ways, true) == 0) return nullptr;
  if (std::ranges::count(ways, true) > 1) {
    throw RpcError(ErrorCode::invalid_params,
                   "one comparison can be shown at a time: passes, another model, or the save before");
  }
  if (wanted.passes.empty()) {
    wanted.before = params.has("oldPath") ? request.analysis_of(params.model_path("oldPath"))
                                          : request.previous_analysis();
    if (!wanted.before) {
      throw RpcError(ErrorCode::request_failed,
                     fmt::format("no earlier save of {} has been seen", params.model_path()));
    }
  } else {
    wanted.pass_files = stamps_of_pass_files(params, *wanted.model);
  }

  static RecentComparison recent;
  ComparisonPtr comparison = recent.find(wanted);
  if (!comparison) {
    if (!wanted.passes.empty()) {
      const auto [before, after] =
          run_requested_passes(params, wanted.model, request.task(), &wanted.skipped);
      wanted.before = before;
      wanted.after = after;
    }
    wanted.diff = diff_models(*wanted.before, *wanted.after, {}, request.task());
    comparison = std::make_shared<const Comparison>(std::move(wanted));
  }
  recent.keep(comparison, request.services().workers);
  return comparison;
}

GraphId graph_named(const Index& index, const std::string& path) {
  for (const GraphId graph : index.graphs()) {
    if (!index[graph].owner && path_of(index, graph) == path) return graph;
  }
  throw no_match("function", path, std::span<const std::string_view>());
}

/// Unlike a revision's number, it means the same to a daemon that has been started again.
std::string name_of_save(const Revision& revision) {
  const FileStamp& stamp = revision.stamp;
  return fmt::format(
      "{:016x}", hash_mix(hash_mix(stamp.inode, stamp.size), static_cast<std::uint64_t>(stamp.modified_ns)));
}

}  // namespace

RequestedScene::RequestedScene(Request& request, Colours colours)
    : request_(&request),
      comparison_(comparison_for(request)),
      analysis_(comparison_ ? comparison_->after : request.analysis()),
      diagnostics_(request.review(*analysis_)),
      heat_map_(colours == Colours::as_asked ? heat_map_for(request, analysis_) : nullptr),
      flow_(scene()) {}

Json RequestedScene::skipped() const { return comparison_ ? comparison_->skipped : Json::array(); }

std::string RequestedScene::save() const { return name_of_save(*request_->snapshot().revision); }

view::Scene RequestedScene::scene() const {
  view::Scene scene{.analysis = analysis_.get(), .diagnostics = diagnostics_};
  if (heat_map_) scene.heat = &heat_map_->heat;
  if (comparison_) {
    scene.before = comparison_->before.get();
    scene.diff = &comparison_->diff;
    scene.file_is_before = !comparison_->passes.empty();
  }
  return scene;
}

view::VertexId RequestedScene::vertex_named(std::string_view field) const {
  if (!request_->params().has(field)) return {};
  const std::string name = request_->name(field);
  if (const view::VertexId vertex = flow_.find(name)) return vertex;
  if (find_entity(flow_.index(), name)) {
    throw RpcError(ErrorCode::no_match, fmt::format("'{}' is not in the picture, as nothing reads it", name));
  }
  throw no_match("node or value", name, flow_.index());
}

view::PictureOptions RequestedScene::options(std::size_t usual_budget) const {
  const Params& params = request_->params();
  const std::optional<std::int64_t> limit = params.integer("limit", 10, highest_limit);
  view::PictureOptions options{
      .budget = limit ? static_cast<std::size_t>(*limit) : usual_budget,
      .open_deeply = params.optional_text("openDeeply"),
      .reveal = vertex_named("reveal"),
      .radius = static_cast<std::size_t>(params.integer("radius", 1, widest_radius).value_or(usual_radius)),
      .limit = static_cast<std::size_t>(limit.value_or(usual_limit))};
  if (params.has("open")) options.open = params.texts("open");
  if (const auto since = params.optional_text("since"); since && *since != save()) {
    follow(*since, options);
  } else {
    options.around = vertex_named("around");
  }
  if (params.has("graph")) options.graph = graph_named(flow_.index(), request_->name("graph"));
  return options;
}

/// Takes `open`, `around` and `graph` as they were meant in the save before.
void RequestedScene::follow(const std::string& since, view::PictureOptions& options) const {
  const RevisionPtr& revision = request_->snapshot().before;
  if (!revision || name_of_save(*revision) != since)
    throw RpcError(ErrorCode::no_match, "the save that was shown is no longer known");
  const AnalysisPtr before = request_->previous_analysis();
  const view::Flow earlier({.analysis = before.get()});

  const Params& params = request_->params();
  view::PictureOptions then = options;
  if (params.has("graph")) then.graph = graph_named(earlier.index(), request_->name("graph"));
  if (params.has("around")) {
    then.around = earlier.find(request_->name("around"));
    if (!then.around) throw no_match("node or value", request_->name("around"), earlier.index());
  }
  const ModelDiff diff = diff_models(*before, flow_.scene().file(), {}, request_->task());
  options.earlier = view::follow_place(earlier, then, diff, flow_);
  options.around = options.earlier->centre;
  if (then.around && !options.around) throw RpcError(ErrorCode::no_match, "that neighbourhood is gone");
}

view::Picture RequestedScene::picture(const view::PictureOptions& options) const {
  view::Picture picture = view::compose(flow_, options);
  const auto mend = [](auto&... texts) { ((texts = escape_unprintable(texts)), ...); };
  mend(picture.graph);
  for (const view::BoxId id : picture.boxes.ids()) {
    view::Box& box = picture.boxes[id];
    mend(box.name, box.title, box.subtitle);
    for (view::Label& label : box.labels) mend(label.key, label.text);
  }
  for (view::Edge& edge : picture.edges) mend(edge.value, edge.label);
  return picture;
}

}  // namespace graphlens
