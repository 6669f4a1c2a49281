#pragma once

#include <memory>
#include <nlohmann/json.hpp>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "daemon/lsp/session.h"
#include "daemon/rpc/method.h"
#include "daemon/rpc/request.h"

// LSP's structures, and what the handlers share.
namespace graphlens::lsp {

Json position_json(Position position);
Json range_json(const Range& range);
Json location_json(const Pages& pages, const Location& location);
Json markup_json(const Editor& editor, std::string markdown);
/// For the model's own file.
Json workspace_edit_json(const Editor& editor, Pages& pages, std::span<const Replacement> replacements);

// Each throws if the field is absent or malformed.
Params object_in(const Params& params, std::string_view field);
Position position_in(const Params& params, std::string_view field);
Range range_in(const Params& params);

Preferences preferences_in(const Params& params);

/// Throws before `initialize` and after `shutdown`.
std::shared_ptr<Session> session_of(const Request& request);

/// The document that a request is about, as it is now.
struct Subject {
  std::shared_ptr<Session> session;
  std::shared_ptr<OpenModel> source;
  Pages pages;
  std::uint32_t page = own_file;

  [[nodiscard]] const Analysis& analysis() const { return *pages.model().analysis; }
  [[nodiscard]] const Index& index() const { return analysis().index(); }
  [[nodiscard]] const ModelText& text() const { return *pages.model().text; }

  TextPosition position(const Request& request);
  /// The request's `range`, or else the whole page.
  TextRange range(const Request& request);
};

/// Nothing unless `textDocument` is a document of some model, readable or not.
std::optional<Subject> document_of(Request& request);

/// Answers null unless `textDocument` is a document of a readable model.
Json handle_on_document(Request& request, Json (*handle)(Request&, Subject&));

/// The same, for a table of methods.
template <Json (*Handle)(Request&, Subject&)>
Json on_document(Request& request) {
  return handle_on_document(request, Handle);
}

}  // namespace graphlens::lsp
