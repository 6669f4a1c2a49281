#include "core/passes/pipeline.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <utility>

#include "core/ops/dialect.h"
#include "core/passes/rewriter.h"

namespace graphlens {
namespace {

/// Far more than a sound pass takes; it only stops two that undo each other.
constexpr std::size_t most_rounds = 128;

std::string unsettled() {
  return fmt::format("it was still changing the model after {} rounds", most_rounds);
}

void require_sound_wiring(const Analysis& analysis) {
  for (const Diagnostic& diagnostic : analysis.diagnostics()) {
    const bool is_fatal = diagnostic.code == Code::cycle || diagnostic.code == Code::duplicate_output;
    if (!is_fatal || diagnostic.severity != Severity::error) continue;
    const std::string_view fault = diagnostic.code == Code::cycle ? "a cycle" : "a value with two producers";
    throw Refusal(fmt::format("the model has {}: {}", fault, diagnostic.message), diagnostic.at.node);
  }
  const Index& index = analysis.index();
  for (const auto [first, second] : index.redefinitions()) {
    if (const NodeId node = index.named_after(second); node && index[second].is_ambiguous)
      throw Refusal(fmt::format("two nodes are named '{}'", index[node].name), node);
  }
}

}  // namespace

Pipeline::Pipeline(const AnalysisPtr& original, const Backend& backend, const Task& task,
                   std::function<void(const Step&)> on_step)
    : original_(original),
      backend_(&backend),
      working_(original, task),
      origins_(original->index()),
      on_step_(std::move(on_step)) {}

std::size_t Pipeline::run(const PassCall& call) {
  const WorkingModel start = working_;
  const Backend* const backend_at_start = backend_;
  const std::size_t reports = reported_.size();
  try {
    forget_skips(*call.pass);
    if (!std::ranges::contains(passes_of(*backend_), call.pass->name, &Pass::name)) {
      throw Refusal(fmt::format("it is no pass for {} models", backend_->dialect().name()));
    }
    require_sound_wiring(*working_.structure());
    if (call.pass->run == nullptr) return run_steps(call);
    const std::size_t places = run_rounds(call);
    if (places > 0 && on_step_) on_step_({call.pass, places, working_.structure()->shared_model()});
    return places;
  } catch (const Refusal& refusal) {
    forget_skips(*call.pass);
    skipped_.push_back(
        {call.pass, original_of(working_.structure()->index(), refusal.node), refusal.what(), true});
    working_ = start;
    backend_ = backend_at_start;
    if (call.pass->target == nullptr) reported_.resize(std::min(reports, reported_.size()));
    return 0;
  }
}

const Pipeline::Skipped* Pipeline::run_all(std::string_view passes) {
  for (const PassCall& call : parse_pipeline(*backend_, passes)) run(call);
  const auto refusal = std::ranges::find_if(skipped_, &Skipped::is_refusal);
  return refusal != skipped_.end() ? &*refusal : nullptr;
}

std::size_t Pipeline::run_steps(const PassCall& call) {
  const std::vector<std::string_view>& steps = call.pass->steps;
  std::size_t places = 0;
  std::size_t idle_steps = 0;
  for (std::size_t done = 0; call.pass->repeats ? idle_steps < steps.size() : done < steps.size(); ++done) {
    if (done == most_rounds * steps.size()) {
      skipped_.push_back({.pass = call.pass, .reason = unsettled()});
      break;
    }
    const Pass& step = find_pass(*backend_, steps[done % steps.size()]);
    const std::size_t changed = run(call_of(step, call.options));
    places += changed;
    // A step that repeats has itself seen that it has no more to do.
    idle_steps = changed == 0 ? idle_steps + 1 : static_cast<std::size_t>(step.repeats);
  }
  return places;
}

std::size_t Pipeline::run_rounds(PassCall call) {
  std::size_t places = 0;
  for (std::size_t round = 1; run_round(call, places) && call.pass->repeats; ++round) {
    if (round == most_rounds) throw Refusal(unsettled());
    call.options.is_first_round = false;
  }
  return places;
}

bool Pipeline::run_round(const PassCall& call, std::size_t& places) {
  working_.task().throw_if_cancelled();
  Rewriter rewriter(working_, *backend_);
  try {
    call.pass->run(rewriter, call.options);
  } catch (const Refusal&) {
    // The errors that a converter meets are why it refuses.
    if (call.pass->target != nullptr) {
      std::erase_if(rewriter.reported(),
                    [](const Diagnostic& found) { return found.severity != Severity::error; });
      keep(rewriter.index(), rewriter.reported());
    }
    throw;
  }
  keep_reports(rewriter, *call.pass);
  ModelPtr changed = rewriter.finish(origins_);
  if (!changed) return false;
  places += rewriter.places();
  backend_ = &rewriter.result_backend();
  working_.advance(std::move(changed));
  return true;
}

void Pipeline::keep_reports(Rewriter& rewriter, const Pass& pass) {
  const Index& index = rewriter.index();
  forget_skips(pass);
  for (Skip& skip : rewriter.skipped()) {
    skipped_.push_back({&pass, original_of(index, skip.node), std::move(skip.reason)});
  }
  keep(index, rewriter.reported());
}

void Pipeline::keep(const Index& index, std::vector<Diagnostic>& found) {
  if (found.empty()) return;
  // A later round sees the same hazard again.
  std::set<std::pair<NodeId, std::string>> seen;
  for (const Diagnostic& diagnostic : reported_) seen.emplace(diagnostic.at.node, diagnostic.message);
  for (Diagnostic& diagnostic : found) {
    diagnostic.at = original_of(index, diagnostic.at);
    for (Note& note : diagnostic.related) note.at = original_of(index, note.at);
    diagnostic.fixes.clear();
    if (seen.emplace(diagnostic.at.node, diagnostic.message).second)
      reported_.push_back(std::move(diagnostic));
  }
}

void Pipeline::forget_skips(const Pass& pass) {
  std::erase_if(skipped_, [&](const Skipped& skipped) { return skipped.pass == &pass; });
}

NodeId Pipeline::original_of(const Index& index, NodeId node) const {
  if (!node || &index.model() == &original_->model()) return node;
  return origins_.first_of(index[node]);
}

Anchor Pipeline::original_of(const Index& index, const Anchor& anchor) const {
  const Index& original = original_->index();
  if (&index.model() == &original.model()) return anchor;
  if (const NodeId node = original_of(index, anchor.node)) {
    const bool is_same_record = &original[node] == &index[anchor.node];
    return is_same_record ? at_node(original, node, anchor.part, anchor.slot) : at_node(original, node);
  }
  const ValueId value = anchor.value.empty() ? ValueId() : original.find_value(anchor.value.text());
  return value ? at_value(original, value) : Anchor();
}

}  // namespace graphlens
