#include "core/policy/target_check.h"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <map>
#include <tuple>

#include "core/diagnostics/quirks.h"
#include "core/index/labels.h"
#include "core/ops/dialect.h"
#include "core/policy/support.h"

namespace graphlens {
namespace {

constexpr std::size_t most_nodes_shown = 5;

bool has_op_at(const Analysis& analysis, const Target& target, const Anchor& at) {
  if (!at.node) return false;
  const Node& node = analysis.index()[at.node];
  return target.has_op(node.domain.text(), node.op.text(), analysis.opset_version(at.node));
}

bool is_tolerated(const Analysis& analysis, const Target& target, const Diagnostic& diagnostic) {
  if (diagnostic.code == Code::unknown_op && diagnostic.quirk.empty()) {
    return has_op_at(analysis, target, diagnostic.at);
  }
  if (!std::ranges::contains(target.tolerated, diagnostic.quirk)) return false;
  return diagnostic.quirk != quirks::op_outside_opset || has_op_at(analysis, target, diagnostic.at);
}

void soften(const Analysis& analysis, const Target& target, std::vector<Diagnostic>& diagnostics) {
  std::erase_if(diagnostics, [&](const Diagnostic& diagnostic) {
    return diagnostic.quirk == quirks::runtime_op && has_op_at(analysis, target, diagnostic.at);
  });
  for (Diagnostic& diagnostic : diagnostics) {
    if (diagnostic.severity != Severity::error || !is_tolerated(analysis, target, diagnostic)) continue;
    diagnostic.severity = Severity::warning;
    diagnostic.message += fmt::format(" ({} accepts this)", target.name);
  }
}

void check_versions(const Model& model, const Target& target, std::vector<Diagnostic>& diagnostics) {
  if (target.max_ir_version && model.ir_version > *target.max_ir_version) {
    diagnostics.push_back({.code = Code::ir_version,
                           .message = fmt::format("the model has IR version {}, and {} reads up to {}",
                                                  model.ir_version, target, *target.max_ir_version),
                           .help = "Export the model with a lower IR version."});
  }
  for (const OpsetImport& import : model.opsets) {
    const auto domain = target.domains.find(import.domain.text());
    if (domain == target.domains.end() || domain->second.opsets.contains(import.version)) continue;
    const OpsetRange range = domain->second.opsets;
    const bool is_newer = import.version > range.last;
    diagnostics.push_back(
        {.code = Code::unsupported_op,
         .severity = domain->second.outside_opsets,
         .message =
             fmt::format("the model imports opset {}{}, and the {} that {} supports is {}", import.version,
                         import.domain.empty() ? "" : fmt::format(" of '{}'", import.domain),
                         is_newer ? "newest" : "oldest", target, is_newer ? range.last : range.first),
         .help = "Export the model at an opset that the target supports."});
  }
}

/// Finds the nodes that the target would be asked to run and cannot, grouped by the reason.
class NodeSurvey {
 public:
  NodeSurvey(const Analysis& analysis, const Target& target, const std::function<bool(NodeId)>& is_ignored,
             std::span<const Diagnostic> known)
      : analysis_(&analysis),
        index_(&analysis.index()),
        target_(&target),
        is_ignored_(&is_ignored),
        is_faulty_(index_->nodes().size()),
        is_reached_(index_->graphs().size()) {
    for (const Diagnostic& diagnostic : known) {
      const bool is_about_op = diagnostic.code == Code::unknown_op ||
                               diagnostic.code == Code::opset_mismatch ||
                               diagnostic.code == Code::type_mismatch;
      if (is_about_op && diagnostic.severity == Severity::error && diagnostic.at.node) {
        is_faulty_[diagnostic.at.node.index()] = true;
      }
    }
  }

  void run(std::vector<Diagnostic>& diagnostics, const Task& task) {
    reach(main_graph);
    while (!pending_.empty()) {
      const GraphId graph = pending_.back();
      pending_.pop_back();
      for (const NodeId node : (*index_)[graph].nodes) {
        task.throw_if_cancelled();
        visit(node);
      }
    }
    for (const auto& [reason, group] : groups_) diagnostics.push_back(diagnostic_of(group));
  }

 private:
  struct Group {
    /// Of the first node.
    Obstacle obstacle;
    std::size_t count = 0;
    std::vector<NodeId> shown;
  };
  using Reason = std::tuple<std::string_view, std::string_view, Obstacle::Cause, DType>;

  void reach(GraphId graph) {
    if (is_reached_[graph.index()]) return;
    is_reached_[graph.index()] = true;
    pending_.push_back(graph);
  }

  /// Whoever declares an op is taken to supply the runtime with it.
  [[nodiscard]] bool is_declared(const Node& node) const {
    const auto& declared = analysis_->options().custom_ops;
    return declared && std::ranges::any_of(*declared, [&](const OpSchema& schema) {
             return node.op == schema.name && node.domain == schema.domain &&
                    (schema.format.empty() || schema.format == analysis_->model().dialect->name());
           });
  }

  void visit(NodeId id) {
    const Node& node = (*index_)[id];
    for (const GraphId subgraph : index_->subgraphs(id)) reach(subgraph);
    const auto* kernels = target_->kernels(node.domain.text(), node.op.text());
    const auto obstacle =
        obstacle_of(*analysis_, id, *target_, kernels != nullptr ? *kernels : std::span<const Kernel>());
    if (!obstacle) return;
    if (const Function* callee = analysis_->callee(id); callee != nullptr && target_->inlines_functions) {
      reach(index_->body_of(*callee));
      return;
    }
    if (is_faulty_[id.index()] || is_declared(node) || (*is_ignored_)(id)) return;

    const DType dtype = obstacle->value ? analysis_->type(obstacle->value).dtype : DType::unknown;
    Group& group = groups_[{node.domain.text(), node.op.text(), obstacle->cause, dtype}];
    if (group.count++ == 0) group.obstacle = *obstacle;
    if (group.shown.size() < most_nodes_shown) group.shown.push_back(id);
  }

  [[nodiscard]] std::string condition_of(const Obstacle& obstacle, NodeId node) const {
    switch (obstacle.cause) {
      case Obstacle::Cause::op: break;
      case Obstacle::Cause::opset: return fmt::format(" at opset {}", analysis_->opset_version(node));
      case Obstacle::Cause::dtype: return fmt::format(" on {}", analysis_->type(obstacle.value).dtype);
      case Obstacle::Cause::combination:
        return fmt::format(" on {} together with its other dtypes", analysis_->type(obstacle.value).dtype);
    }
    return {};
  }

  [[nodiscard]] std::string help_for(const Obstacle& obstacle, NodeId id) const {
    const Node& node = (*index_)[id];
    if (obstacle.cause == Obstacle::Cause::dtype) {
      return fmt::format("For '{}' it takes {}.", (*index_)[obstacle.value].name, obstacle.allowed);
    }
    if (obstacle.cause == Obstacle::Cause::combination) return "Give its inputs and outputs like dtypes.";
    if (obstacle.cause == Obstacle::Cause::opset) {
      const auto& kernels = *target_->kernels(node.domain.text(), node.op.text());
      const auto distance = [&, opset = analysis_->opset_version(id)](const Kernel& kernel) {
        return std::max(kernel.opsets.first - opset, opset - kernel.opsets.last);
      };
      const OpsetRange nearest = std::ranges::min_element(kernels, {}, distance)->opsets;
      return fmt::format("The nearest opset at which it has the op is {}.",
                         std::clamp(analysis_->opset_version(id), nearest.first, nearest.last));
    }
    if (analysis_->callee(id) != nullptr) return "Inline the model's functions first.";
    return "Replace the op; or, if you supply it as a plugin, declare it in graphlens.toml.";
  }

  [[nodiscard]] Diagnostic diagnostic_of(const Group& group) const {
    const NodeId first = group.shown.front();
    const Node& node = (*index_)[first];
    Diagnostic diagnostic{
        .code = Code::unsupported_op,
        .at = at_node(*index_, first, Part::op),
        .message = fmt::format("{} does not support {}{}{}{}: {} {}", *target_, node.domain,
                               node.domain.empty() ? "" : "::", node.op, condition_of(group.obstacle, first),
                               group.count, group.count == 1 ? "node," : "nodes, the first being"),
        .help = help_for(group.obstacle, first)};
    diagnostic.message += ' ' + describe(node);
    if (group.obstacle.value) diagnostic.at.value = (*index_)[group.obstacle.value].name;
    for (const NodeId other : std::span(group.shown).subspan(1)) {
      diagnostic.related.push_back({at_node(*index_, other, Part::op), "also " + describe((*index_)[other])});
    }
    return diagnostic;
  }

  const Analysis* analysis_;
  const Index* index_;
  const Target* target_;
  const std::function<bool(NodeId)>* is_ignored_;
  /// Such a node has its one error already.
  std::vector<bool> is_faulty_;
  std::vector<bool> is_reached_;
  std::vector<GraphId> pending_;
  std::map<Reason, Group> groups_;
};

}  // namespace

void apply_target(const Analysis& analysis, const Target& target,
                  const std::function<bool(NodeId)>& is_ignored, std::vector<Diagnostic>& diagnostics,
                  const Task& task) {
  const std::string_view format = analysis.model().dialect->name();
  if (format != target.model_format) {
    diagnostics.push_back(
        {.code = Code::unsupported_op,
         .severity = Severity::warning,
         .message = fmt::format("the target {} describes {} models, so this {} model was not "
                                "checked against it",
                                target.name, target.model_format, format)});
    return;
  }
  soften(analysis, target, diagnostics);
  check_versions(analysis.model(), target, diagnostics);
  NodeSurvey(analysis, target, is_ignored, diagnostics).run(diagnostics, task);
  if (target.converter != nullptr) diagnostics.append_range(target.converter->find_hazards(analysis, task));
}

std::vector<Diagnostic> unsupported_ops(const Analysis& analysis, const Target& target, const Task& task) {
  std::vector<Diagnostic> known(std::from_range, analysis.diagnostics());
  soften(analysis, target, known);
  std::vector<Diagnostic> found;
  NodeSurvey(analysis, target, [](NodeId) { return false; }, known).run(found, task);
  sort_diagnostics(found);
  return found;
}

}  // namespace graphlens
