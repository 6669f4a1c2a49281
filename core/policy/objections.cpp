#include "core/policy/objections.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <queue>
#include <set>
#include <tuple>

#include "core/analysis/sizes.h"
#include "core/index/labels.h"
#include "core/index/order.h"
#include "core/ops/dialect.h"
#include "core/policy/coded_rule.h"
#include "core/policy/leniency.h"
#include "core/policy/rule_subject.h"
#include "core/policy/target_rule.h"

#include "core/diagnostics/quirks.h"

namespace graphlens {
namespace {

/// Finds the nodes that the target would be asked to run, and holds each against it.
class NodeSurvey {
 public:
  NodeSurvey(const Analysis& analysis, const Target& target)
      : analysis_(&analysis),
        index_(&analysis.index()),
        target_(&target),
        subject_(analysis),
        faults_(index_->nodes().size()),
        scrutiny_(index_->graphs().size(), Scrutiny::removed) {
    if (target.dead_nodes != Scrutiny::checked) is_needed_ = find_needed_nodes(*index_);
    for (const Diagnostic& diagnostic : analysis.diagnostics()) {
      if (diagnostic.quirk == quirks::dead_branch) faults_[diagnostic.at.node] = Fault::in_dead_branch;
      if (diagnostic.severity != Severity::error || !diagnostic.at.node ||
          leniency_of(analysis, target, diagnostic) != Leniency::none)
        continue;
      const bool is_about_op = diagnostic.code == Code::unknown_op ||
                               diagnostic.code == Code::opset_mismatch ||
                               diagnostic.code == Code::type_mismatch;
      Fault& fault = faults_[diagnostic.at.node];
      fault = std::max(fault, is_about_op ? Fault::of_op : Fault::other);
    }
  }

  std::vector<Objection> run(const Task& task, bool stops_at_refusal) && {
    reach(main_graph, Scrutiny::checked);
    while (!pending_.empty()) {
      const auto [scrutiny, graph] = pending_.top();
      pending_.pop();
      if (scrutiny_[graph] != Scrutiny::removed) continue;
      scrutiny_[graph] = scrutiny;
      for (const NodeId node : (*index_)[graph].nodes) {
        task.throw_if_cancelled();
        visit(node);
        if (stops_at_refusal && refusals_ > 0) return std::move(found_);
      }
    }
    return std::move(found_);
  }

 private:
  /// An error that a node has already. One about its op stands for the target's too.
  enum class Fault : std::uint8_t { none, in_dead_branch, other, of_op };

  /// What one target says of one op.
  struct OpEntry {
    std::span<const Kernel> kernels;
    std::vector<const TargetRule*> rules;
  };

  /// The most strictly checked graphs go first, so that a function is judged by its strictest call.
  void reach(GraphId graph, Scrutiny scrutiny) {
    if (scrutiny != Scrutiny::removed) pending_.emplace(scrutiny, graph);
  }

  [[nodiscard]] Scrutiny scrutiny_of(NodeId node) const {
    const Scrutiny of_graph = scrutiny_[index_->graph_of(node)];
    if (target_->dead_nodes == Scrutiny::checked || is_needed_[node]) return of_graph;
    return std::min(of_graph, target_->dead_nodes);
  }

  [[nodiscard]] Scrutiny scrutiny_of(GraphId subgraph) const {
    const NodeId owner = (*index_)[subgraph].owner;
    if (analysis_->sizes().tables().modes[subgraph] != SubgraphRunner::Mode::untaken)
      return scrutiny_of(owner);
    const bool stays = target_->untaken_branches == Scrutiny::removed && !is_decided_at_load(owner);
    return std::min(scrutiny_of(owner), stays ? Scrutiny::loaded : target_->untaken_branches);
  }

  /// Whether the node is a choice that a runtime can make before it has seen an input.
  [[nodiscard]] bool is_decided_at_load(NodeId owner) const {
    const auto inputs = index_->inputs(owner);
    if (inputs.size() != 1 || !inputs.front()) return false;
    const ValueEntry& condition = (*index_)[inputs.front()];
    if (!condition.producer) return condition.kind == ValueKind::initializer;
    return index_->is_literal(condition.producer) ||
           (analysis_->given_shapes().empty() && analysis_->sizes().symbols().empty());
  }

  const OpEntry& entry_of(const Target& target, const Node& node) {
    const auto [slot, is_new] = entries_.try_emplace({&target, node.domain.id(), node.op.id()});
    if (is_new) {
      if (const auto* kernels = target.kernels(node.domain.text(), node.op.text()))
        slot->second.kernels = *kernels;
      slot->second.rules = target.rules_for(node.domain.text(), node.op.text());
    }
    return slot->second;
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
    if (scrutiny_of(id) == Scrutiny::removed) return;
    for (const GraphId subgraph : index_->subgraphs(id)) reach(subgraph, scrutiny_of(subgraph));
    subject_.turn_to(id);
    judge(*target_, id);
    if (faults_[id] != Fault::in_dead_branch || scrutiny_of(id) != Scrutiny::checked) return;
    add({.node = id,
         .rule = std::string(rules::dead_branch),
         .message = fmt::format("{} refuses {}, whose shapes do not fit, though its branch never runs",
                                *target_, describe((*index_)[id])),
         .help = "Replace the If by the branch that it takes, as the pass fold-constants does.",
         .code = Code::converter_hazard,
         .at = at_node(*index_, id)});
  }

  /// `target` is the survey's, or one that it falls back to.
  void judge(const Target& target, NodeId id) {
    const Node& node = (*index_)[id];
    const OpEntry& entry = entry_of(target, node);
    const auto obstacle = obstacle_of(*analysis_, id, target, entry.kernels);
    const Function* callee = analysis_->callee(id);
    const Scrutiny scrutiny = scrutiny_of(id);
    if (obstacle && callee != nullptr && target.inlines_functions)
      return reach(index_->body_of(*callee), scrutiny);
    if ((!obstacle && entry.rules.empty()) || faults_[id] == Fault::of_op || is_declared(node)) return;
    if (scrutiny == Scrutiny::parsed && (!obstacle || obstacle->cause != Obstacle::Cause::op)) return;

    const auto first_to_fire = [&](TargetRule::Effect effect) {
      const auto found = std::ranges::find_if(
          entry.rules, [&](const TargetRule* rule) { return rule->effect == effect && fires(*rule, id); });
      return found != entry.rules.end() ? *found : nullptr;
    };
    if (obstacle && first_to_fire(TargetRule::Effect::accepts) == nullptr) {
      if (!target.fallback) return add(refusal_of(target, *obstacle, id));
      if (takes(*target.fallback, id)) add(fallback_of(target, *obstacle, id));
    } else if (const TargetRule* rule =
                   target.fallback ? first_to_fire(TargetRule::Effect::falls_back) : nullptr) {
      if (takes(*target.fallback, id)) add_by(*rule, id);
    } else if (scrutiny == Scrutiny::checked) {
      apply_rules(entry, id);
    }
  }

  /// As `judge`, and says whether that found no refusal.
  bool takes(const Target& target, NodeId id) {
    const std::size_t before = refusals_;
    judge(target, id);
    return refusals_ == before;
  }

  void apply_rules(const OpEntry& entry, NodeId id) {
    std::vector<std::string_view> fired;
    for (const TargetRule* rule : entry.rules) {
      const bool objects =
          rule->effect == TargetRule::Effect::refuses || rule->effect == TargetRule::Effect::changes;
      if (!objects || std::ranges::contains(fired, rule->name) || !fires(*rule, id)) continue;
      fired.emplace_back(rule->name);
      add_by(*rule, id);
    }
  }

  bool fires(const TargetRule& rule, NodeId id) {
    try {
      return faults_[id] == Fault::none && truth_of(rule.condition(subject_)) == true;
    } catch (const formula::EvaluationError& mistake) {
      report(rule, id, mistake);
      return false;
    }
  }

  void report(const TargetRule& rule, NodeId id, const formula::EvaluationError& mistake) {
    if (!mistaken_.insert(&rule).second) return;
    add({.node = id,
         .rule = rule.name,
         .severity = Severity::warning,
         .message = fmt::format("{}: the rule '{}' {}, so {} was not checked against it", rule.origin,
                                rule.name, mistake.what(), describe((*index_)[id])),
         .code = Code::unused_setting,
         .at = at_node(*index_, id)});
  }

  void add(Objection objection) {
    if (objection.severity == Severity::error) ++refusals_;
    found_.push_back(std::move(objection));
  }

  void add_by(const TargetRule& rule, NodeId id) try {
    Severity severity = Severity::error;
    std::string_view verb = "refuses";
    if (rule.effect == TargetRule::Effect::changes)
      std::tie(severity, verb) = std::pair(Severity::warning, "changes the result of");
    if (rule.effect == TargetRule::Effect::falls_back)
      std::tie(severity, verb) = std::pair(Severity::info, "falls back for");
    add({.node = id,
         .rule = rule.name,
         .severity = severity,
         .message = fmt::format("{} {} {}: it {}", *target_, verb, describe((*index_)[id]),
                                rule.message.fill(subject_)),
         .help = rule.cure,
         .code = target_->code_of(rule),
         .at = subject_.anchor_of(rule.at)});
  } catch (const formula::EvaluationError& mistake) {
    report(rule, id, mistake);
  }

  [[nodiscard]] Objection refusal_of(const Target& target, const Obstacle& obstacle, NodeId id) const {
    Objection objection{.node = id,
                        .rule = std::string(rule_of(obstacle.cause)),
                        .obstacle = obstacle,
                        .message = fmt::format("{} does not support {}", *target_, form_of(obstacle, id)),
                        .help = help_for(target, obstacle, id),
                        .at = at_node(*index_, id, Part::op)};
    if (obstacle.value) objection.at.value = (*index_)[obstacle.value].name;
    return objection;
  }

  [[nodiscard]] Objection fallback_of(const Target& target, const Obstacle& obstacle, NodeId id) const {
    Objection objection = refusal_of(target, obstacle, id);
    objection.rule = rules::falls_back;
    objection.severity = Severity::info;
    objection.message =
        fmt::format("{} falls back to {} for {}", target, target.fallback->name, form_of(obstacle, id));
    if (obstacle.cause == Obstacle::Cause::op) objection.help.clear();
    return objection;
  }

  static std::string_view rule_of(Obstacle::Cause cause) {
    if (cause == Obstacle::Cause::op) return rules::missing_op;
    return cause == Obstacle::Cause::opset ? rules::op_opset : rules::op_dtype;
  }

  /// "Add on float64"
  [[nodiscard]] std::string form_of(const Obstacle& obstacle, NodeId id) const {
    const Node& node = (*index_)[id];
    std::string op = fmt::format("{}{}{}", node.domain, node.domain.empty() ? "" : "::", node.op);
    switch (obstacle.cause) {
      case Obstacle::Cause::op: break;
      case Obstacle::Cause::opset: return fmt::format("{} at opset {}", op, analysis_->opset_version(id));
      case Obstacle::Cause::dtype: return fmt::format("{} on {}", op, analysis_->type(obstacle.value).dtype);
      case Obstacle::Cause::combination:
        return fmt::format("{} on {} together with its other dtypes", op,
                           analysis_->type(obstacle.value).dtype);
    }
    return op;
  }

  [[nodiscard]] std::string help_for(const Target& target, const Obstacle& obstacle, NodeId id) const {
    const Node& node = (*index_)[id];
    if (obstacle.cause == Obstacle::Cause::dtype) {
      return fmt::format("For '{}' it takes {}.", (*index_)[obstacle.value].name, obstacle.allowed);
    }
    if (obstacle.cause == Obstacle::Cause::combination) return "Give its inputs and outputs like dtypes.";
    if (obstacle.cause == Obstacle::Cause::opset) {
      const auto& kernels = *target.kernels(node.domain.text(), node.op.text());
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

  const Analysis* analysis_;
  const Index* index_;
  const Target* target_;
  RuleSubject subject_;
  IdVector<NodeId, Fault> faults_;
  /// Empty if the target checks dead nodes like any other.
  IdVector<NodeId, bool> is_needed_;
  /// `removed` until the graph is reached.
  IdVector<GraphId, Scrutiny> scrutiny_;
  std::priority_queue<std::pair<Scrutiny, GraphId>> pending_;
  /// By the ids of the domain and of the op.
  std::map<std::tuple<const Target*, std::uint32_t, std::uint32_t>, OpEntry> entries_;
  std::set<const TargetRule*> mistaken_;
  std::vector<Objection> found_;
  std::size_t refusals_ = 0;
};

}  // namespace

std::vector<Objection> objections_to_versions(const Model& model, const Target& target) {
  std::vector<Objection> found;
  if (target.max_ir_version && model.ir_version > *target.max_ir_version) {
    found.push_back({.rule = std::string(rules::ir_version),
                     .message = fmt::format("the model has IR version {}, and {} reads up to {}",
                                            model.ir_version, target, *target.max_ir_version),
                     .help = "Export the model with a lower IR version.",
                     .code = Code::ir_version});
  }
  for (const OpsetImport& import : model.opsets) {
    const auto domain = target.domains.find(import.domain.text());
    if (domain == target.domains.end() || domain->second.opsets.contains(import.version)) continue;
    const OpsetRange range = domain->second.opsets;
    const bool is_newer = import.version > range.last;
    found.push_back({.rule = std::string(rules::opset_version),
                     .severity = domain->second.outside_opsets,
                     .message = fmt::format(
                         "the model imports opset {}{}, and the {} that {} supports is {}", import.version,
                         import.domain.empty() ? "" : fmt::format(" of '{}'", import.domain),
                         is_newer ? "newest" : "oldest", target, is_newer ? range.last : range.first),
                     .help = "Export the model at an opset that the target supports."});
  }
  return found;
}

std::vector<Objection> objections_to_nodes(const Analysis& analysis, const Target& target, const Task& task,
                                           bool stops_at_refusal) {
  return NodeSurvey(analysis, target).run(task, stops_at_refusal);
}

std::vector<Diagnostic> converter_hazards(const Analysis& analysis, const Target& target, const Task& task) {
  if (target.converter == nullptr) return {};
  std::vector<Diagnostic> hazards = target.converter->find_hazards(analysis, task);
  std::erase_if(hazards, [&](const Diagnostic& hazard) {
    return std::ranges::contains(target.dropped_rules, hazard.rule);
  });
  return hazards;
}

std::vector<Objection> objections_of(const Analysis& analysis, const Target& target, const Task& task) {
  std::vector<Objection> found = objections_to_versions(analysis.model(), target);
  found.append_range(objections_to_nodes(analysis, target, task));
  for (Diagnostic& hazard : converter_hazards(analysis, target, task)) {
    found.push_back({.node = hazard.at.node,
                     .rule = std::move(hazard.rule),
                     .severity = hazard.severity,
                     .message = std::move(hazard.message),
                     .help = std::move(hazard.help),
                     .code = hazard.code,
                     .at = hazard.at});
  }
  std::erase_if(found, [](const Objection& objection) {
    return objection.severity == Severity::info || objection.code == Code::unused_setting;
  });
  return found;
}

}  // namespace graphlens
