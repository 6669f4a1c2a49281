// The rewrites of the whole model, around the search over its nodes.

#include "frontends/onnx/retarget/retarget.h"

#include <algorithm>
#include <expected>
#include <ranges>
#include <set>
#include <tuple>

#include "core/passes/pipeline.h"
#include "core/policy/coded_rule.h"
#include "core/policy/target.h"
#include "core/retarget/node_search.h"
#include "frontends/onnx/backend.h"
#include "frontends/onnx/ops/catalogue.h"
#include "frontends/onnx/passes/opsets/changes.h"
#include "frontends/onnx/retarget/equivalents.h"
#include "frontends/onnx/versions.h"

namespace graphlens::onnx {
namespace {

constexpr std::size_t most_opsets_tried = 3;

/// A model whose header is refused does not load at all, so that counts first.
bool is_better(const Retargeted& a, const Retargeted& b) {
  const auto cost = [](const Retargeted& state) {
    return std::pair(std::ranges::count(state.uncured, NodeId(), &Complaint::node), state.uncured.size());
  };
  return cost(a) < cost(b);
}

const Complaint* complaint_under(const Retargeted& state, std::string_view rule) {
  const auto found = std::ranges::find(state.uncured, rule, &Complaint::rule);
  return found != state.uncured.end() ? &*found : nullptr;
}

void explain_failure(Retargeted& state, std::string_view rule, const std::vector<std::string>& reasons) {
  for (Complaint& complaint : state.uncured) {
    if (complaint.rule == rule) complaint.reasons.append_range(reasons);
  }
}

class Retargeter {
 public:
  explicit Retargeter(const RetargetRequest& request) : request_(&request) {}

  [[nodiscard]] Retargeted run(const AnalysisPtr& model) const {
    Retargeted start{.result = model, .uncured = complaints_of(*model, *request_)};
    Retargeted best = settle(start);
    // Each lets more be known of the nodes, but changes much that nobody complained of. So it is a last
    // resort.
    for (const auto& [passes, title] : {std::pair("inline-functions", "Inline the model's functions"),
                                        std::pair("fold-constants", "Fold the constants")}) {
      if (best.uncured.empty()) break;
      const auto prepared = after_passes(start, passes, title, best.uncured.front());
      if (!prepared || prepared->result == start.result) continue;
      start = *prepared;
      Retargeted other = settle(start);
      if (!is_better(other, best)) continue;
      const auto cured = std::ranges::find_if(best.uncured, [&](const Complaint& complaint) {
        return !std::ranges::contains(other.uncured, complaint.kind, &Complaint::kind);
      });
      for (Cure& cure : other.cures | std::views::take(cured != best.uncured.end() ? start.cures.size() : 0))
        cure.complaint = *cured;
      best = std::move(other);
    }
    return best;
  }

 private:
  using Outcome = std::expected<Retargeted, std::vector<std::string>>;

  /// Goes to the best opset, and cures the nodes there.
  [[nodiscard]] Retargeted settle(Retargeted start) const {
    if (start.uncured.empty()) return start;
    start = with_older_imports(std::move(start));
    std::optional<Retargeted> best;
    std::vector<std::string> obstacles;
    for (const std::int64_t opset : opsets_to_try(start)) {
      const Outcome converted = at_opset(start, opset);
      if (!converted) {
        if (obstacles.empty()) obstacles = converted.error();
        continue;
      }
      Retargeted cured = with_ir_version(with_cured_nodes(*converted, judge_by_targets()));
      if (cured.uncured.empty()) return cured;
      if (!best || is_better(cured, *best)) best = std::move(cured);
    }
    Retargeted unconverted = with_ir_version(with_cured_nodes(start, judge_by_targets()));
    if (best && is_better(*best, unconverted)) return *best;
    for (const std::string_view rule : {rules::opset_version, rules::op_opset})
      explain_failure(unconverted, rule, obstacles);
    return unconverted;
  }

  [[nodiscard]] Judge judge_by_targets() const {
    return [this](WorkingModel& working) { return complaints_of(*working.checked(), *request_); };
  }

  [[nodiscard]] Retargeted with_cured_nodes(const Retargeted& start, const Judge& judge) const {
    Retargeted next = cure_nodes(start.result, backend(), passes::equivalents(), judge, request_->task);
    next.cures.insert_range(next.cures.begin(), start.cures);
    return next;
  }

  [[nodiscard]] Retargeted advanced(const Retargeted& start, AnalysisPtr result, Cure cure) const {
    Retargeted next{.result = std::move(result), .cures = start.cures};
    next.cures.push_back(std::move(cure));
    next.uncured = complaints_of(*next.result, *request_);
    return next;
  }

  [[nodiscard]] Outcome after_passes(const Retargeted& start, const std::string& passes, std::string title,
                                     const Complaint& cause) const {
    Pipeline pipeline(start.result, backend(), request_->task);
    if (const auto* refusal = pipeline.run_all(passes)) return std::unexpected(std::vector{refusal->reason});
    const std::vector<Complaint> old_errors = errors_of(*start.result);
    for (const Complaint& error : errors_of(*pipeline.result())) {
      if (!std::ranges::contains(old_errors, error.kind, &Complaint::kind))
        return std::unexpected(std::vector{fmt::format("after {}, {}", passes, error.message)});
    }
    return advanced(start, pipeline.result(), {std::move(title), cause});
  }

  /// A node that cannot be converted is first rewritten as if a target had refused it.
  [[nodiscard]] Outcome at_opset(const Retargeted& start, std::int64_t opset) const {
    const Complaint* cause = nullptr;
    for (const std::string_view rule : {rules::ir_version, rules::op_opset, rules::opset_version})
      cause = complaint_under(start, rule) != nullptr ? complaint_under(start, rule) : cause;
    const auto convert = [&](const Retargeted& state) {
      return after_passes(state, fmt::format("convert-opset:to={}", opset),
                          fmt::format("Convert the model to opset {}", opset), *cause);
    };
    if (Outcome converted = convert(start)) return converted;

    const Retargeted prepared = with_cured_nodes(start, [&](WorkingModel& working) {
      Rewriter rewriter(working, backend());
      std::vector<Complaint> found;
      for (Skip& obstacle : passes::convert_nodes(rewriter, opset, false)) {
        found.push_back({.node = obstacle.node,
                         .kind = std::string(rewriter.index()[obstacle.node].op.text()),
                         .rule = std::string(rules::opset_version),
                         .message = std::move(obstacle.reason)});
      }
      return found;
    });
    if (prepared.uncured.empty()) return convert(prepared);
    std::set<std::string> ops;
    std::vector<std::string> reasons;
    for (const Complaint& obstacle : prepared.uncured) {
      if (ops.insert(obstacle.kind).second) reasons.push_back(obstacle.message);
    }
    return std::unexpected(std::move(reasons));
  }

  /// The versions of a domain that every target takes.
  [[nodiscard]] OpsetRange common_opsets(std::string_view domain) const {
    OpsetRange range;
    for (const auto& target : request_->policy.targets) {
      const auto found = target->domains.find(domain);
      if (found == target->domains.end()) continue;
      range = {std::max(range.first, found->second.opsets.first),
               std::min(range.last, found->second.opsets.last)};
    }
    return range;
  }

  [[nodiscard]] std::int64_t newest_common_ir_version() const {
    std::int64_t version = newest_ir_version();
    for (const auto& target : request_->policy.targets)
      version = std::min(version, target->max_ir_version.value_or(version));
    return version;
  }

  /// How many of these ops some target has, but not at that opset.
  [[nodiscard]] std::ptrdiff_t ops_missed(const std::set<std::string_view>& ops, std::int64_t opset) const {
    return std::ranges::count_if(ops, [&](std::string_view op) {
      return std::ranges::any_of(request_->policy.targets, [&](const auto& target) {
        return target->kernels({}, op) != nullptr && !target->has_op({}, op, opset);
      });
    });
  }

  /// Those at which the targets have most of the model's ops, and of those the nearest.
  [[nodiscard]] std::vector<std::int64_t> opsets_to_try(const Retargeted& state) const {
    const Model& model = state.result->model();
    const auto import = std::ranges::find(model.opsets, Name(), &OpsetImport::domain);
    if (import == model.opsets.end()) return {};
    const std::int64_t own = import->version;
    OpsetRange range = common_opsets({});
    const bool is_ir_refused = complaint_under(state, rules::ir_version) != nullptr;
    if (is_ir_refused)
      range.last =
          std::min(range.last, usual_opset({}, std::max<std::int64_t>(3, newest_common_ir_version())));
    const bool must_go =
        !range.contains(own) && (is_ir_refused || complaint_under(state, rules::opset_version) != nullptr);
    if (!must_go && complaint_under(state, rules::op_opset) == nullptr) return {};

    std::set<std::string_view> ops;
    const Index& index = state.result->index();
    for (const NodeId node : index.nodes()) {
      if (index[node].domain.empty()) ops.insert(index[node].op.text());
    }
    std::vector<std::tuple<std::ptrdiff_t, std::int64_t, std::int64_t>> ranked;
    for (std::int64_t opset = passes::oldest_target_opset; opset <= passes::newest_target_opset; ++opset) {
      const std::ptrdiff_t missed = ops_missed(ops, opset);
      if (range.contains(opset) && (must_go || missed < ops_missed(ops, own)))
        ranked.emplace_back(missed, std::abs(opset - own), opset);
    }
    std::ranges::sort(ranked);
    std::vector<std::int64_t> opsets(std::from_range,
                                     ranked | std::views::take(most_opsets_tried) | std::views::elements<2>);
    const std::int64_t nearest = std::max(range.first, std::min(own, range.last));
    if (must_go && !opsets.empty() && !std::ranges::contains(opsets, nearest) &&
        nearest >= passes::oldest_target_opset && nearest <= passes::newest_target_opset)
      opsets.back() = nearest;
    return opsets;
  }

  /// Lowers the import of each other domain whose nodes mean the same at a version that the targets take.
  [[nodiscard]] Retargeted with_older_imports(Retargeted state) const {
    for (const OpsetImport& import : std::vector(state.result->model().opsets)) {
      const Complaint* cause = complaint_under(state, rules::opset_version);
      const std::string_view domain = import.domain.text();
      const std::int64_t version = common_opsets(domain).last;
      const Index& index = state.result->index();
      const auto is_unaffected = [&](NodeId node) {
        const OpSchema* schema = state.result->schema(node);
        return index[node].domain != import.domain ||
               (schema != nullptr && schema == find_op(domain, index[node].op.text(), version).schema);
      };
      if (cause == nullptr || domain.empty() || import.version <= version ||
          !std::ranges::all_of(index.nodes(), is_unaffected))
        continue;
      WorkingModel working(state.result, request_->task);
      Rewriter rewriter(working, backend());
      passes::import_everywhere(rewriter, domain, version);
      Origins origins(index);
      working.advance(rewriter.finish(origins));
      state = advanced(state, working.checked(),
                       {fmt::format("Import '{}' at version {}", domain, version), *cause});
    }
    return state;
  }

  [[nodiscard]] Retargeted with_ir_version(Retargeted state) const {
    const Complaint* cause = complaint_under(state, rules::ir_version);
    if (cause == nullptr) return state;
    const std::int64_t version = newest_common_ir_version();
    Outcome lowered = after_passes(state, fmt::format("set-ir-version:to={}", version),
                                   fmt::format("Set the IR version to {}", version), *cause);
    if (!lowered) {
      explain_failure(state, rules::ir_version, lowered.error());
      return state;
    }
    // The nodes are as they were, and so are the reasons why they were not cured.
    std::erase_if(state.uncured,
                  [](const Complaint& complaint) { return complaint.rule == rules::ir_version; });
    if (state.uncured.size() == lowered->uncured.size()) lowered->uncured = std::move(state.uncured);
    return *std::move(lowered);
  }

  const RetargetRequest* request_;
};

}  // namespace

Retargeted retarget(const AnalysisPtr& model, const RetargetRequest& request) {
  return Retargeter(request).run(model);
}

}  // namespace graphlens::onnx
