#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/io/frontend.h"
#include "core/text/model_text.h"
#include "core/text/syntax.h"
#include "daemon/config/settings.h"

namespace graphlens {
struct Services;
struct Snapshot;
}  // namespace graphlens

namespace graphlens::lsp {

/// What a client has said of how models are to be checked.
struct Preferences {
  std::vector<std::string> targets;
  bool weights = false;
  std::vector<InputShape> input_shapes;
  /// The settings that could not be read, each with the reason.
  std::map<std::string, std::string> unreadable;
};

/// A text model as the editor has it.
struct Buffer {
  std::shared_ptr<const TextFile> file;
  std::int64_t version = 0;
};

/// All that a check depends on, but for files.
struct CheckInput {
  std::string path;
  Preferences session;
  Preferences own;
  std::optional<Buffer> buffer;
};

/// One state of a model, checked and laid out as text. It is immutable.
struct CheckedModel {
  std::string path;
  /// Nothing for a buffer, and for a file that cannot be opened.
  std::optional<std::uint64_t> revision;
  std::optional<std::int64_t> buffer_version;

  /// Null if the model is unreadable; `error` then says why.
  AnalysisPtr analysis;
  ReadError error;
  Policy policy;
  std::vector<Diagnostic> diagnostics;
  /// The settings that the model was checked without, each with the reason. "all" stands for graphlens.toml
  /// too.
  std::map<std::string, std::string> ignored_settings;
  /// Whether there is neither a file nor a buffer.
  bool is_missing = false;

  /// Null if the model is shown as a listing.
  std::shared_ptr<const TextFile> file;
  /// Null for a listing, and for a buffer of no known form.
  const TextSyntax* syntax = nullptr;
  /// Null with `analysis`.
  std::unique_ptr<ModelText> text;
};

using CheckedPtr = std::shared_ptr<const CheckedModel>;

/// Throws `ConfigError`.
Settings settings_for(Services& services, const CheckInput& input);
/// The file as it is now, whatever a buffer holds.
Snapshot load_saved(Services& services, const std::string& path, const Settings& settings, const Task& task);

/// Gives `last` itself if nothing has changed; `readable` is the last one with an analysis. Both may be null.
/// Throws `Cancelled` and `FileChanged`; any other failure is the result's `error`.
CheckedPtr check_model(Services& services, const CheckInput& input, const CheckedPtr& last,
                       const CheckedPtr& readable, const Task& task);

}  // namespace graphlens::lsp
