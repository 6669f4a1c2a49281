#include <algorithm>
#include <filesystem>
#include <nlohmann/json.hpp>

#include "core/io/output_files.h"
#include "core/ops/schema.h"
#include "core/view/formats.h"
#include "core/view/search.h"
#include "daemon/methods/methods.h"
#include "daemon/methods/output.h"
#include "daemon/methods/view_json.h"
#include "daemon/methods/view_page.h"
#include "daemon/methods/view_scene.h"
#include "daemon/rpc/request.h"

namespace graphlens {
namespace {

// How many boxes are opened unasked: on a screen, where a click opens more, and in a file, where none does.
constexpr std::size_t screen_budget = 60;
constexpr std::size_t file_budget = 500;
/// How many boxes a page holds that has no daemon to ask.
constexpr std::size_t snapshot_limit = 10'000;

Json show(Request& request) {
  const RequestedScene scene(request);
  Json result = picture_json(scene.flow(), scene.picture(scene.options(screen_budget)));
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

/// What the web app starts with: the `open` message of editors/view/src/contract.ts.
Json setup_of(const Params& params) {
  Json open{{"type", "open"}, {"offers", Json::array()}};
  open["title"] = std::filesystem::path(params.model_path()).filename().string();
  if (params.has("around")) open["around"] = params.text("around");
  if (params.has("radius")) open["radius"] = *params.integer("radius");
  if (params.has("passes")) open["comparison"]["passes"] = params.texts("passes");
  if (params.has("oldPath")) open["comparison"]["oldPath"] = params.model_path("oldPath");
  if (params.flag("previous")) open["comparison"]["previous"] = true;
  return {{"open", std::move(open)}};
}

Json live_page(Request& request) {
  // A name or a pass that is wrong fails here, and not later in a browser.
  std::ignore = RequestedScene(request).options(screen_budget);
  return {{"html", view_page(setup_of(request.params()), /*is_live=*/true)},
          {"revision", request.revision()}};
}

/// Opens the picture as far as a page can hold, and gives the page.
std::string snapshot_page(const Params& params, const RequestedScene& scene, view::Picture& picture) {
  view::PictureOptions options = scene.options(screen_budget);
  const view::Picture first = scene.picture(options);
  options.open.emplace();
  for (const view::BoxId box : first.boxes.ids()) {
    if (first.boxes[box].fold == view::Fold::open) options.open->push_back(first.boxes[box].id);
  }
  options.open_deeply = "";
  if (!options.around) options.limit = snapshot_limit;
  picture = scene.picture(options);

  Json setup = setup_of(params);
  // The page may be passed on, so it names no folder of this machine.
  if (params.has("oldPath")) {
    setup["open"]["comparison"]["oldPath"] =
        std::filesystem::path(params.model_path("oldPath")).filename().string();
  }
  Json& snapshot = setup["snapshot"];
  snapshot["picture"] = picture_json(scene.flow(), picture);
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
  std::string extension = std::filesystem::path(path).extension().string();
  std::ranges::transform(extension, extension.begin(), [](unsigned char c) { return std::tolower(c); });
  if (extension != ".html" && extension != ".svg" && extension != ".dot") {
    Params::reject("output", "must end in .html, .svg or .dot");
  }
  return extension;
}

Json draw(Request& request) {
  const Params& params = request.params();
  const WriteRequest output = write_request_of(request);
  const std::string extension = extension_of(output.path);

  const RequestedScene scene(request);
  view::Picture picture;
  std::string content;
  if (extension == ".html") {
    content = snapshot_page(params, scene, picture);
  } else {
    picture = scene.picture(scene.options(file_budget));
    content = extension == ".svg" ? view::to_svg(picture) : view::to_dot(picture);
  }
  write_plain_file(output, content);

  std::size_t drawn = 0;
  std::size_t folded = 0;
  for (const view::BoxId id : picture.boxes.ids()) {
    if (picture.boxes[id].kind == view::BoxKind::node) ++drawn;
    if (picture.boxes[id].fold == view::Fold::folded) ++folded;
  }
  return {{"output", output.path}, {"bytes", content.size()}, {"drawn", drawn}, {"folded", folded}};
}

}  // namespace

Methods view_methods() {
  return {{.name = "model/view", .handle = show},
          {.name = "model/viewNode", .handle = describe},
          {.name = "model/viewSearch", .handle = search},
          {.name = "model/viewPage", .handle = live_page},
          {.name = "model/draw", .handle = draw}};
}

}  // namespace graphlens
