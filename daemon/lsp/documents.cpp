#include <algorithm>

#include "core/support/hash.h"
#include "daemon/lsp/methods.h"
#include "daemon/lsp/wire.h"

// How a client takes an interest in models, and lets it go.
namespace graphlens::lsp {
namespace {

std::int64_t version_in(const Params& document) { return document.integer("version", INT32_MIN).value_or(0); }

std::size_t offset_of(const TextFile& file, Position position, Encoding encoding) {
  if (position.line >= file.line_count()) return file.bytes().size();
  // A byte order mark that the client sent is a character to it.
  const std::size_t begin = position.line == 0 ? 0 : file.offset_of({position.line + 1, 1});
  const std::size_t end = file.offset_of(file.end_of_line(position.line + 1));
  return begin +
         bytes_in(std::string_view(file.bytes()).substr(begin, end - begin), position.character, encoding);
}

/// Clients list the edits of one action from the bottom up, so that each leaves the places of the next as
/// they were. Such a run is applied in one pass, or a rename with many uses would take quadratic time.
class EditRun {
 public:
  EditRun(std::shared_ptr<const TextFile> file, Encoding encoding)
      : file_(std::move(file)), encoding_(encoding) {}

  void add(const Params& change) {
    if (!change.has("range")) {
      pieces_.clear();
      file_ = std::make_shared<const TextFile>(change.text("text"));
      return;
    }
    const Range range = range_in(change);
    if (!pieces_.empty() && std::pair(range.end.line, range.end.character) > top_) finish();
    const std::size_t begin = offset_of(*file_, range.start, encoding_);
    const std::size_t end = std::max(begin, offset_of(*file_, range.end, encoding_));
    pieces_.push_back({begin, end, change.text("text")});
    top_ = {range.start.line, range.start.character};
  }

  const std::shared_ptr<const TextFile>& finish() {
    if (pieces_.empty()) return file_;
    const std::string_view old = file_->bytes();
    std::string bytes;
    std::size_t done = 0;
    for (; !pieces_.empty(); pieces_.pop_back()) {
      const Piece& piece = pieces_.back();
      if (piece.begin > done) bytes += old.substr(done, piece.begin - done);
      bytes += piece.text;
      done = std::max(done, piece.end);
    }
    bytes += old.substr(done);
    return file_ = std::make_shared<const TextFile>(std::move(bytes));
  }

 private:
  struct Piece {
    std::size_t begin;
    std::size_t end;
    std::string text;
  };

  std::shared_ptr<const TextFile> file_;
  Encoding encoding_;
  std::vector<Piece> pieces_;
  /// Where the last of them starts.
  std::pair<std::uint32_t, std::uint32_t> top_;
};

/// Calls `edit` if `textDocument` may be a document of a model.
template <class Edit>
Json change_document(Request& request, Edit edit) {
  const auto session = session_of(request);
  const Params document = object_in(request.params(), "textDocument");
  if (const auto name = parse_uri(document.text("uri"))) {
    session->change(name->path, [&](Interest& interest) { edit(interest, name->page, document); });
  }
  return nullptr;
}

Json open_document(Request& request) {
  return change_document(request, [](Interest& interest, std::uint32_t page, const Params& document) {
    if (page == own_file) {
      interest.buffer = {std::make_shared<const TextFile>(document.text("text")), version_in(document)};
    } else {
      // If the model was saved since the client fetched this, it is told to fetch it again.
      interest.page_hashes[page] = hash_bytes(document.text("text"));
    }
    interest.documents[page] = document.text("uri");
  });
}

/// A listing's change is the echo of a refresh. It has moved the client's marks, so they are sent again.
Json edit_document(Request& request) {
  const Encoding encoding = session_of(request)->editor().abilities().encoding;
  const Json* changes = request.params().find("contentChanges");
  if (changes == nullptr || !changes->is_array()) Params::reject("contentChanges", "must be an array");
  return change_document(request, [&](Interest& interest, std::uint32_t page, const Params& document) {
    if (page != own_file || !interest.buffer) return;
    EditRun edits(interest.buffer->file, encoding);
    for (const Json& change : *changes) edits.add(Params(change));
    interest.buffer = {edits.finish(), version_in(document)};
  });
}

Json close_document(Request& request) {
  return change_document(request, [](Interest& interest, std::uint32_t page, const Params& /*document*/) {
    if (page == own_file) interest.buffer.reset();
    interest.documents.erase(page);
    interest.page_hashes.erase(page);
  });
}

Json listing_content(Request& request) {
  const auto session = session_of(request);
  const auto name = parse_uri(request.params().text("uri"));
  if (!name || name->page == own_file) {
    Params::reject("uri", "must name a listing, such as graphlens:/m/net.onnx.graph");
  }
  return {{"text", session->model(name->path)->pages(request.task()).text(name->page)}};
}

Json open_model(Request& request) {
  const auto session = session_of(request);
  const Preferences preferences = preferences_in(request.params());
  const bool is_guess = request.params().flag("ifModel");
  const auto model = session->change(request.params().model_path(), [&](Interest& interest) {
    interest.is_named = true;
    interest.is_guess = is_guess;
    interest.own = preferences;
  });
  return *model->await_status(request.task());
}

Json close_model(Request& request) {
  session_of(request)->change(request.params().model_path(), [](Interest& interest) {
    interest.is_named = false;
    interest.own = {};
  });
  return nullptr;
}

}  // namespace

Methods document_methods() {
  return {{"textDocument/didOpen", open_document, Runs::in_order},
          {"textDocument/didChange", edit_document, Runs::in_order},
          {"textDocument/didClose", close_document, Runs::in_order},
          {"workspace/textDocumentContent", listing_content},
          {"graphlens/openModel", open_model},
          {"graphlens/closeModel", close_model, Runs::in_order}};
}

}  // namespace graphlens::lsp
