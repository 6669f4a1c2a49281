#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "daemon/lsp/positions.h"
#include "daemon/lsp/uri.h"
#include "protocol/json.h"

namespace graphlens {
class Peer;
}

namespace graphlens::lsp {

/// What a client has said in `initialize` that it can do.
struct Abilities {
  Encoding encoding = Encoding::utf16;
  bool shows_progress = false;
  bool shows_markdown = false;
  bool refreshes_hints = false;
  bool takes_versioned_edits = false;
  bool nests_symbols = false;
};

/// What the server tells a client unasked. Thread-safe, and it never blocks.
class Editor {
 public:
  Editor(std::weak_ptr<Peer> peer, Abilities abilities) : peer_(std::move(peer)), abilities_(abilities) {}

  [[nodiscard]] const Abilities& abilities() const { return abilities_; }

  /// Null withdraws them. `uri` is the spelling of `document` to use.
  void publish_problems(const DocumentName& document, const std::string& uri, const Json* problems,
                        std::optional<std::int64_t> version = std::nullopt) const;
  void publish_status(const std::string& path, const Json& status) const;
  void refresh_listing(const std::string& uri) const;
  void refresh_hints() const;

  enum class Tone : std::uint8_t { error = 1, warning, info };
  void show_message(Tone tone, std::string_view text) const;

 private:
  friend class Activity;

  void notify(const std::string& topic, std::string_view method, const Json& params) const;

  std::weak_ptr<Peer> peer_;
  Abilities abilities_;
};

/// The progress of work that no request waits for. Quick work reports nothing. For one thread.
class Activity {
 public:
  Activity(const Editor& editor, std::string title) : editor_(&editor), title_(std::move(title)) {}
  Activity(const Activity&) = delete;
  Activity& operator=(const Activity&) = delete;
  ~Activity();

  void report(double share);

 private:
  /// A token may be used only once the client has accepted it.
  struct Token;

  const Editor* editor_;
  std::string title_;
  std::chrono::steady_clock::time_point last_report_ = std::chrono::steady_clock::now();
  std::shared_ptr<Token> token_;
};

}  // namespace graphlens::lsp
