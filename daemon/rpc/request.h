#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "core/analysis/analysis.h"
#include "daemon/rpc/params.h"
#include "protocol/error.h"

namespace graphlens {

class Peer;
struct Services;
struct Settings;
struct Snapshot;

/// What a method's handler works with. The handler runs on a worker thread, and may block. Whatever it throws
/// fails that request only: an `RpcError` as it is; `Cancelled`, `OptionError`, `ConfigError` and `IoError`
/// with their codes. After `FileChanged` it is run again.
class Request {
 public:
  Request(Services& services, std::shared_ptr<Peer> peer, const Json& params, Task task);

  [[nodiscard]] const Params& params() const { return params_; }
  /// Stopped when the client cancels or leaves. Progress goes to the client, if it asked for it.
  [[nodiscard]] const Task& task() const { return task_; }

  /// The model at `path` as it is now, under `inputShapes` and its configuration. Throws if it is unreadable.
  /// The first call settles the revision for the whole request.
  const AnalysisPtr& analysis();
  /// The number of that revision.
  std::uint64_t revision();
  /// The last readable revision before that one; null if the daemon has seen none.
  AnalysisPtr previous_analysis();
  /// Another model, as `analysis` would give it.
  AnalysisPtr analysis_of(const std::string& path);

  /// The diagnostics that `model/check` would report for this analysis, under the settings for `path`.
  std::vector<Diagnostic> review(const Analysis& analysis);

  /// A parameter that names something in the model, with bytes that we showed as "\xNN" restored.
  std::string name(std::string_view field);
  std::vector<std::string> names(std::string_view field);

  /// Unlike `analysis`, it does not throw for an unreadable model.
  const Snapshot& snapshot();
  /// The configuration for `path`, with `target`, `weights` and `inputShapes` laid over it.
  const Settings& settings();
  [[nodiscard]] Services& services() const { return *services_; }
  [[nodiscard]] const std::shared_ptr<Peer>& peer() const { return peer_; }

 private:
  [[nodiscard]] Settings settings_for(const std::string& path) const;
  std::string restore_name(const std::string& typed);

  Services* services_;
  std::shared_ptr<Peer> peer_;
  Params params_;
  Task task_;
  std::shared_ptr<const Settings> settings_;
  std::shared_ptr<const Snapshot> snapshot_;
};

}  // namespace graphlens
