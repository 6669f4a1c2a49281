#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <vector>

#include "core/passes/origins.h"
#include "core/passes/registry.h"
#include "core/passes/working_model.h"

namespace graphlens {

class Rewriter;

/// Runs passes one after the other, and keeps what they had to say.
class Pipeline {
 public:
  /// One run of a pass that changed the model.
  struct Step {
    const Pass* pass = nullptr;
    std::size_t places = 0;
    ModelPtr result;
  };

  struct Skipped {
    const Pass* pass = nullptr;
    /// Of the original model; none if it is about no node.
    NodeId node;
    std::string reason;
    /// Whether a precondition failed, so that the pass changed nothing at all.
    bool is_refusal = false;
  };

  /// Steps are not kept, as each holds a model: `on_step` is told of them.
  Pipeline(const AnalysisPtr& original, const Backend& backend, const Task& task = {},
           std::function<void(const Step&)> on_step = {});

  /// Returns how many places it changed. Throws `OptionError`, `Cancelled` and `IoError`.
  std::size_t run(const PassCall& call);
  /// Runs what `parse_pipeline` makes of the text. Returns the first refusal so far, or null.
  const Skipped* run_all(std::string_view passes);

  /// Adds to `reported` what has been found in `result`.
  void report(std::vector<Diagnostic> found) { keep(result()->index(), found); }

  /// Under the original's options; the original itself if nothing changed.
  const AnalysisPtr& result() { return working_.checked(); }
  /// That of `result`.
  [[nodiscard]] const Backend& backend() const { return *backend_; }
  [[nodiscard]] const Origins& origins() const { return origins_; }
  /// As of each pass's last run.
  [[nodiscard]] const std::vector<Skipped>& skipped() const { return skipped_; }
  /// What the passes reported, anchored in the original model.
  [[nodiscard]] const std::vector<Diagnostic>& reported() const { return reported_; }

 private:
  std::size_t run_steps(const PassCall& call);
  std::size_t run_rounds(PassCall call);
  /// Returns whether it changed anything.
  bool run_round(const PassCall& call, std::size_t& places);
  void keep_reports(Rewriter& rewriter, const Pass& pass);
  void keep(const Index& index, std::vector<Diagnostic>& found);
  void forget_skips(const Pass& pass);
  [[nodiscard]] NodeId original_of(const Index& index, NodeId node) const;
  [[nodiscard]] Anchor original_of(const Index& index, const Anchor& anchor) const;

  AnalysisPtr original_;
  const Backend* backend_;
  WorkingModel working_;
  Origins origins_;
  std::function<void(const Step&)> on_step_;
  std::vector<Skipped> skipped_;
  std::vector<Diagnostic> reported_;
};

}  // namespace graphlens
