#include <algorithm>
#include <filesystem>
#include <nlohmann/json.hpp>

#include "core/io/output_files.h"
#include "core/ops/schema.h"
#include "core/query/weight.h"
#include "core/support/parsing.h"
#include "core/view/formats.h"
#include "core/view/search.h"
#include "daemon/methods/convert.h"
#include "daemon/methods/entities.h"
#include "daemon/methods/methods.h"
#include "daemon/methods/output.h"
#include "daemon/methods/view_json.h"
#include "daemon/methods/view_page.h"
#include "daemon/methods/view_scene.h"
#include "daemon/methods/view_targets.h"
#include "daemon/rpc/request.h"

namespace graphlens {
namespace {

// How many boxes are opened unasked: on a screen, where a click opens more, and in a file, where none does.
constexpr std::size_t screen_budget = 60;
constexpr std::size_t file_budget = 500;
/// How many boxes a page holds that has no daemon to ask.
constexpr std::size_t snapshot_limit = 10'000;
// How many faults or changes are listed.
constexpr std::size_t screen_list = 100;
constexpr std::size_t snapshot_list = 1000;

Json show(Request& request) {
  const RequestedScene scene(request, RequestedScene::Colours::as_asked);
  Json result = picture_json(scene, scene.picture(scene.options(screen_budget)), screen_list);
  result["revision"] = request.revision();
  return result;
}

Json describe(Request& request) {
  if (!request.params().has("name")) Params::reject("name", "is required");
  const RequestedScene scene(request);
  const view::VertexId vertex = scene.vertex_named("name");
  Json details = VertexDescriber(scene.flow()).describe(vertex);
  if (const NodeId node = scene.flow()[vertex].node) {
    if (const OpSchema* schema = scene.flow().analysis_of(vertex).schema(node))
      details["doc"] = schema->documentation();
  }
  return details;
}

/// In a comparison, the box tells which model is meant; in a subgraph, which value of that name.
Json read_box_weight(Request& request) {
  if (!request.params().has("name")) Params::reject("name", "is required");
  const std::string name = request.name("value");
  const RequestedScene scene(request);
  const view::VertexId reader = scene.vertex_named("name");
  const Index& index = scene.flow().analysis_of(reader).index();
  for (const ValueId value : scene.flow().reads(reader)) {
    const auto weight = value && index[value].name == name ? Weight::of(index, value) : std::nullopt;
    if (!weight) continue;
    try {
      return tensor_json(request, index, *weight);
    } catch (const FileChanged&) {
      if (!request.params().flag("previous") || scene.flow()[reader].mark != view::Mark::removed) throw;
      throw RpcError(ErrorCode::request_failed,
                     "its values were in the save before, which has been overwritten");
    }
  }
  throw no_match("weight that it reads", name, std::span<const std::string_view>());
}

Json search(Request& request) {
  const auto limit = static_cast<std::size_t>(request.params().integer("limit", 0, 1000).value_or(50));
  const RequestedScene scene(request);
  const view::Matches matches = view::search(scene.flow(), request.params().text("text"), limit);
  Json listed = Json::array();
  for (const view::Match& match : matches.best) {
    Json& entry = listed.emplace_back(vertex_brief_json(scene.flow(), match.vertex));
    if (!match.value.empty()) entry["value"] = match.value;
  }
  return {{"total", matches.total}, {"matches", std::move(listed)}};
}

std::string file_name_in(const Params& params, std::string_view field) {
  return std::filesystem::path(params.model_path(field)).filename().string();
}

/// What the web app starts with: the `open` message of editors/view/src/contract.ts.
Json setup_of(const Params& params) {
  Json open{{"type", "open"}, {"offers", Json::array()}};
  open["title"] = file_name_in(params, "path");
  if (params.has("around")) open["around"] = params.text("around");
  if (params.has("radius")) open["radius"] = *params.integer("radius");
  if (params.has("passes")) open["comparison"]["passes"] = params.texts("passes");
  if (params.has("oldPath")) open["comparison"]["oldPath"] = file_name_in(params, "oldPath");
  if (params.flag("previous")) open["comparison"]["previous"] = true;
  if (params.has("target")) open["topic"] = "targets";
  if (params.flag("sizes")) open["topic"] = "sizes";
  for (const char* field : {"dims", "target", "cost"}) {
    if (params.has(field)) open["question"][field] = *params.find(field);
  }
  // A page may be passed on, so it names no folder of this machine.
  if (params.has("referencePath")) open["question"]["referencePath"] = file_name_in(params, "referencePath");
  return {{"open", std::move(open)}};
}

Json live_page(Request& request) {
  // A name or a pass that is wrong fails here, and not later in a browser.
  std::ignore = RequestedScene(request, RequestedScene::Colours::as_asked).options(screen_budget);
  return {{"html", view_page(setup_of(request.params()), /*is_live=*/true)},
          {"revision", request.revision()}};
}

std::size_t count_drawn_nodes(const view::Picture& picture) {
  return static_cast<std::size_t>(std::ranges::count(picture.boxes.ids(), view::BoxKind::node,
                                                     [&](view::BoxId id) { return picture.boxes[id].kind; }));
}

/// A constant that is written into its readers is not missed.
std::size_t count_left_out(const view::Flow& flow, const view::Picture& picture) {
  const auto has_box = [&](view::VertexId id) { return flow[id].node && !flow[id].is_label; };
  return static_cast<std::size_t>(std::ranges::count_if(flow.vertices(), has_box)) -
         count_drawn_nodes(picture);
}

/// Opens the picture as far as a page can hold, and gives the page.
std::string snapshot_page(const Params& params, const RequestedScene& scene, view::Picture& picture) {
  view::PictureOptions options = scene.options(screen_budget);
  const view::Picture first = scene.picture(options);
  options.open.emplace();
  for (const view::BoxId box : first.boxes.ids()) {
    if (first.boxes[box].fold == view::Fold::open) options.open->push_back(first.boxes[box].id);
  }
  options.fills_limit = true;
  if (!options.around) options.limit = snapshot_limit;
  picture = scene.picture(options);

  Json setup = setup_of(params);
  if (params.has("target")) setup["open"]["question"].erase("target");
  Json& snapshot = setup["snapshot"];
  snapshot["picture"] = picture_json(scene, picture, snapshot_list);
  if (params.has("referencePath")) {
    Json& run = snapshot["picture"]["heat"]["run"];
    run["inputs"] = Json::array();
    run["path"] = setup["open"]["title"];
    run["oldPath"] = setup["open"]["question"]["referencePath"];
  }
  snapshot["leftOut"] = count_left_out(scene.flow(), picture);
  snapshot["open"] = *options.open;
  if (first.focus) snapshot["picture"]["focus"] = first.boxes[first.focus].id;
  Json& details = snapshot["details"] = Json::array();
  const VertexDescriber describer(scene.flow());
  for (const view::BoxId id : picture.boxes.ids()) {
    const view::Box& box = picture.boxes[id];
    if (box.kind < view::BoxKind::missing) details.push_back(describer.describe(scene.flow().find(box.id)));
  }
  return view_page(setup, /*is_live=*/false);
}

std::string extension_of(const std::string& path) {
  std::string extension = lower_case(std::filesystem::path(path).extension().native());
  if (extension != ".html" && extension != ".svg" && extension != ".dot") {
    Params::reject("output", "must end in .html, .svg or .dot");
  }
  return extension;
}

Json draw(Request& request) {
  const Params& params = request.params();
  const WriteRequest output = write_request_of(request);
  const std::string extension = extension_of(output.path);

  const RequestedScene scene(request, RequestedScene::Colours::as_asked);
  view::Picture picture;
  std::string content;
  if (extension == ".html") {
    content = snapshot_page(params, scene, picture);
  } else {
    picture = scene.picture(scene.options(file_budget));
    content = extension == ".svg" ? view::to_svg(picture) : view::to_dot(picture);
  }
  write_plain_file(output, content);

  const auto folded = std::ranges::count(picture.boxes.ids(), view::Fold::folded,
                                         [&](view::BoxId id) { return picture.boxes[id].fold; });
  return {{"output", output.path},
          {"bytes", content.size()},
          {"drawn", count_drawn_nodes(picture)},
          {"folded", folded}};
}

}  // namespace

Methods view_methods() {
  return {{.name = "model/view", .handle = show},
          {.name = "model/viewNode", .handle = describe},
          {.name = "model/viewTensor", .handle = read_box_weight},
          {.name = "model/viewSearch", .handle = search},
          {.name = "model/viewTargets", .handle = show_targets},
          {.name = "model/viewPage", .handle = live_page},
          {.name = "model/draw", .handle = draw}};
}

}  // namespace graphlens
