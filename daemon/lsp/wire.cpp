#include "daemon/lsp/wire.h"

#include <algorithm>

#include "daemon/rpc/input_shapes.h"
#include "daemon/rpc/peer.h"

namespace graphlens::lsp {
namespace {

constexpr auto server_not_initialized = static_cast<ErrorCode>(-32002);

std::uint32_t coordinate_in(const Params& position, std::string_view field) {
  const auto number = position.integer(field);
  if (!number) Params::reject(field, "is required");
  // Some clients say "to the end" with the largest number that they have.
  return static_cast<std::uint32_t>(std::min<std::int64_t>(*number, INT32_MAX));
}

}  // namespace

Json position_json(Position position) { return {{"line", position.line}, {"character", position.character}}; }

Json range_json(const Range& range) {
  return {{"start", position_json(range.start)}, {"end", position_json(range.end)}};
}

Json location_json(const Pages& pages, const Location& location) {
  return {{"uri", pages.uri(location.page)}, {"range", range_json(location.range)}};
}

Json markup_json(const Editor& editor, std::string markdown) {
  return {{"kind", editor.abilities().shows_markdown ? "markdown" : "plaintext"},
          {"value", std::move(markdown)}};
}

Json workspace_edit_json(const Editor& editor, Pages& pages, std::span<const Replacement> replacements) {
  Json edits = Json::array();
  for (const Replacement& replacement : replacements) {
    edits.push_back(
        {{"range", range_json(pages.range_on(own_file, replacement.range))}, {"newText", replacement.text}});
  }
  Json edit;
  if (editor.abilities().takes_versioned_edits) {
    const auto& version = pages.model().buffer_version;
    edit["documentChanges"].push_back(
        {{"textDocument", {{"uri", pages.uri(own_file)}, {"version", version ? Json(*version) : Json()}}},
         {"edits", std::move(edits)}});
  } else {
    edit["changes"][pages.uri(own_file)] = std::move(edits);
  }
  return edit;
}

Params object_in(const Params& params, std::string_view field) {
  const Json* object = params.find(field);
  if (object == nullptr || !object->is_object()) Params::reject(field, "must be an object");
  return Params(*object);
}

Position position_in(const Params& params, std::string_view field) {
  const Params position = object_in(params, field);
  return {coordinate_in(position, "line"), coordinate_in(position, "character")};
}

Range range_in(const Params& params) {
  const Params range = object_in(params, "range");
  return {position_in(range, "start"), position_in(range, "end")};
}

Preferences preferences_in(const Params& params) {
  std::vector<std::string> targets = params.texts("target");
  std::erase(targets, "");
  return {.targets = std::move(targets),
          .weights = params.flag("weights"),
          .input_shapes = input_shapes_in(params)};
}

std::shared_ptr<Session> session_of(const Request& request) {
  std::shared_ptr<Session> session = request.peer()->session();
  if (!session) throw RpcError(server_not_initialized, "this method needs 'initialize' first");
  if (session->is_shut_down())
    throw RpcError(ErrorCode::invalid_request, "the language server has been shut down");
  return session;
}

TextPosition Subject::position(const Request& request) {
  return pages.position_at(page, position_in(request.params(), "position"));
}

TextRange Subject::range(const Request& request) {
  const Range wanted =
      request.params().has("range") ? range_in(request.params()) : Range{.end = {INT32_MAX, 0}};
  return {pages.position_at(page, wanted.start), pages.position_at(page, wanted.end)};
}

std::optional<Subject> document_of(Request& request) {
  std::shared_ptr<Session> session = session_of(request);
  const auto name = parse_uri(object_in(request.params(), "textDocument").text("uri"));
  if (!name) return std::nullopt;
  std::shared_ptr<OpenModel> model = session->model(name->path);
  Pages pages = model->pages(request.task());
  if (!pages.has(name->page) || model->is_foreign(pages.model())) return std::nullopt;
  return Subject{std::move(session), std::move(model), std::move(pages), name->page};
}

Json handle_on_document(Request& request, Json (*handle)(Request&, Subject&)) {
  std::optional<Subject> subject = document_of(request);
  return subject && subject->pages.model().analysis ? handle(request, *subject) : Json();
}

}  // namespace graphlens::lsp
