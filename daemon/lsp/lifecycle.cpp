#include <algorithm>

#include "daemon/lsp/methods.h"
#include "daemon/lsp/tokens.h"
#include "daemon/lsp/wire.h"
#include "daemon/rpc/peer.h"
#include "protocol/version.h"

namespace graphlens::lsp {
namespace {

constexpr int incremental_sync = 2;

Abilities abilities_in(const Params& params) {
  const auto at = [&](const std::string& path) {
    const Json::json_pointer pointer("/capabilities/" + path);
    return params.json().contains(pointer) ? params.json().at(pointer) : Json();
  };
  const auto lists = [&](const std::string& path, const char* item) {
    const Json list = at(path);
    return std::ranges::any_of(list, [&](const Json& entry) { return entry == item; });
  };
  return {.encoding = lists("general/positionEncodings", "utf-8") ? Encoding::utf8 : Encoding::utf16,
          .shows_progress = at("window/workDoneProgress") == Json(true),
          .shows_markdown = lists("textDocument/hover/contentFormat", "markdown"),
          .refreshes_hints = at("workspace/inlayHint/refreshSupport") == Json(true),
          .takes_versioned_edits = at("workspace/workspaceEdit/documentChanges") == Json(true),
          .nests_symbols = at("textDocument/documentSymbol/hierarchicalDocumentSymbolSupport") == Json(true)};
}

Json capabilities_json(Encoding encoding) {
  Json all;
  all["positionEncoding"] = encoding == Encoding::utf8 ? "utf-8" : "utf-16";
  all["textDocumentSync"] = {{"openClose", true}, {"change", incremental_sync}};
  for (const char* provider :
       {"hoverProvider", "definitionProvider", "referencesProvider", "documentHighlightProvider",
        "documentSymbolProvider", "workspaceSymbolProvider", "foldingRangeProvider", "inlayHintProvider"}) {
    all[provider] = true;
  }
  all["documentLinkProvider"] = Json::object();
  all["semanticTokensProvider"] = {
      {"legend", {{"tokenTypes", token_types}, {"tokenModifiers", token_modifiers}}},
      {"full", true},
      {"range", true}};
  all["completionProvider"]["triggerCharacters"] = Json::array({"(", "<", ".", "\""});
  all["renameProvider"]["prepareProvider"] = true;
  all["codeActionProvider"]["codeActionKinds"] = Json::array({"quickfix", "source.fixAll"});
  all["executeCommandProvider"]["commands"].push_back(write_fixed_command);
  all["workspace"]["textDocumentContent"]["schemes"].push_back(listing_scheme);
  return all;
}

/// A user would never see an error in answer to a notification. So a bad setting is left out, alone, and
/// becomes a problem of each model.
Preferences readable_preferences_in(const Params& settings) {
  Json readable = Json::object();
  std::map<std::string, std::string> unreadable;
  for (const auto& [name, value] : settings.json().items()) {
    try {
      const Json alone{{name, value}};
      std::ignore = preferences_in(Params(alone));
      readable[name] = value;
    } catch (const std::runtime_error& error) {
      unreadable[name] = error.what();
    }
  }
  Preferences preferences = preferences_in(Params(readable));
  preferences.unreadable = std::move(unreadable);
  return preferences;
}

void configure(Session& session, const Params& holder, std::string_view field) {
  const Json* settings = holder.find(field);
  // Lua sends an empty table as an array.
  if (settings == nullptr || settings->is_array()) return;
  session.set_preferences(settings->is_object()
                              ? readable_preferences_in(Params(*settings))
                              : Preferences{.unreadable = {{"all", "the settings must be an object"}}});
}

Json initialize(Request& request) {
  if (request.peer()->session()) throw RpcError(ErrorCode::invalid_request, "'initialize' was sent before");
  const Abilities abilities = abilities_in(request.params());
  const auto session = std::make_shared<Session>(request.services(), Editor(request.peer(), abilities));
  configure(*session, request.params(), "initializationOptions");
  request.peer()->set_session(session);
  return {{"capabilities", capabilities_json(abilities.encoding)},
          {"serverInfo", {{"name", "graphlens"}, {"version", version()}}}};
}

Json change_configuration(Request& request) {
  configure(*session_of(request), object_in(request.params(), "settings"), "graphlens");
  return nullptr;
}

Json change_watched_files(Request& request) {
  session_of(request)->check_all_again();
  return nullptr;
}

Json shut_down(Request& request) {
  session_of(request)->shut_down();
  return nullptr;
}

}  // namespace

Methods methods() {
  Methods all{{"initialize", initialize, Runs::in_order},
              {"workspace/didChangeConfiguration", change_configuration, Runs::in_order},
              {"workspace/didChangeWatchedFiles", change_watched_files, Runs::in_order},
              {"shutdown", shut_down, Runs::in_order}};
  for (const auto area : {document_methods, navigation_methods, structure_methods, editing_methods,
                          fix_methods, comparison_methods}) {
    all.append_range(area());
  }
  return all;
}

}  // namespace graphlens::lsp
