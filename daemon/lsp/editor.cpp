#include "daemon/lsp/editor.h"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <mutex>
#include <nlohmann/json.hpp>

#include "daemon/log.h"
#include "daemon/rpc/peer.h"
#include "protocol/escape.h"

namespace graphlens::lsp {

void Editor::publish_problems(const DocumentName& document, const std::string& uri, const Json* problems,
                              std::optional<std::int64_t> version) const {
  Json params{{"uri", uri}, {"diagnostics", problems != nullptr ? *problems : Json::array()}};
  if (version) params["version"] = *version;
  notify("problems of " + uri_of(document), "textDocument/publishDiagnostics", params);
}

void Editor::publish_status(const std::string& path, const Json& status) const {
  notify("status of " + path, "graphlens/didCheck", status);
}

void Editor::refresh_listing(const std::string& uri) const {
  if (const auto peer = peer_.lock()) peer->ask("workspace/textDocumentContent/refresh", {{"uri", uri}});
}

void Editor::refresh_hints() const {
  const auto peer = peer_.lock();
  if (peer && abilities_.refreshes_hints) peer->ask("workspace/inlayHint/refresh", Json::object());
}

void Editor::show_message(Tone tone, std::string_view text) const {
  notify("message", "window/showMessage", {{"type", tone}, {"message", escape_unprintable(text)}});
}

void Editor::notify(const std::string& topic, std::string_view method, const Json& params) const {
  if (const auto peer = peer_.lock()) peer->notify(topic, method, params);
}

struct Activity::Token {
  /// In the order in which a client that has fallen behind must get them.
  enum class Stage : std::uint8_t { created, begun, running, ended };

  Token(Editor to, std::string text) : editor(std::move(to)), title(std::move(text)) {}

  void begin() {
    const std::scoped_lock lock(mutex);
    const bool is_over = stage == Stage::ended;
    send(Stage::begun, {{"kind", "begin"}, {"title", title}, {"percentage", percentage}});
    if (is_over) send(Stage::ended, {{"kind", "end"}});
  }

  void report(double share) {
    const std::scoped_lock lock(mutex);
    percentage = std::clamp(static_cast<int>(share * 100), percentage, 100);
    if (stage != Stage::created) send(Stage::running, {{"kind", "report"}, {"percentage", percentage}});
  }

  void end() {
    const std::scoped_lock lock(mutex);
    if (std::exchange(stage, Stage::ended) != Stage::created) send(Stage::ended, {{"kind", "end"}});
  }

  void send(Stage next, const Json& value) {
    stage = next;
    editor.notify(fmt::format("{} {}", name, std::to_underlying(next)), "$/progress",
                  {{"token", name}, {"value", value}});
  }

  static inline std::atomic<std::uint64_t> count = 0;
  Editor editor;
  std::string title;
  std::string name = fmt::format("graphlens/check/{}", ++count);
  std::mutex mutex;
  Stage stage = Stage::created;
  int percentage = 0;
};

Activity::~Activity() {
  try {
    if (token_) token_->end();
  } catch (const std::exception& error) {
    log_error(error.what());
  }
}

void Activity::report(double share) {
  constexpr std::chrono::milliseconds interval{50};
  const auto now = std::chrono::steady_clock::now();
  if (!editor_->abilities().shows_progress || now - last_report_ < interval) return;
  last_report_ = now;
  const bool is_first = !token_;
  if (is_first) token_ = std::make_shared<Token>(*editor_, escape_unprintable(title_));
  token_->report(share);
  if (const auto peer = editor_->peer_.lock(); peer && is_first) {
    peer->ask("window/workDoneProgress/create", {{"token", token_->name}},
              [token = token_] { token->begin(); });
  }
}

}  // namespace graphlens::lsp
