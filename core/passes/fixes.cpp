#include "core/passes/fixes.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "core/index/order.h"
#include "core/passes/rewriter.h"

namespace graphlens {
namespace {

/// Each costs an analysis. Faults that hide behind this many others are left for another run.
constexpr std::size_t most_fixing_rounds = 32;

bool is_removal(const Fix& fix) {
  return std::holds_alternative<edit::RemoveNode>(fix.edit) ||
         std::holds_alternative<edit::RemoveInitializer>(fix.edit);
}

bool contradicts(const Type& stated, const Type& computed) {
  return dtypes_conflict(stated, computed) || shapes_conflict(stated, computed);
}

/// A graph's output must keep a shape, so it gets the computed sizes in the place of wrong ones.
Type corrected(Type stated, const Type& computed) {
  if (stated.element && computed.element) {
    stated.element = std::make_shared<const Type>(corrected(*stated.element, *computed.element));
  }
  if (!stated.shape || !computed.shape) return stated;
  if (stated.shape->size() != computed.shape->size()) stated.shape = computed.shape;
  for (std::size_t axis = 0; axis < stated.shape->size(); ++axis) {
    Dim& dim = (*stated.shape)[axis];
    if (conflict(dim, (*computed.shape)[axis])) dim = (*computed.shape)[axis];
  }
  return stated;
}

struct Choice {
  const Diagnostic* fault;
  const Fix* fix;
};

std::vector<Choice> choose_fixes(std::span<const Diagnostic> faults, bool applies_unsafe) {
  std::vector<Choice> chosen;
  for (const Diagnostic& fault : faults) {
    const auto safe = std::ranges::find(fault.fixes, true, &Fix::safe);
    if (safe != fault.fixes.end()) {
      chosen.push_back({&fault, &*safe});
    } else if (applies_unsafe && !fault.fixes.empty()) {
      chosen.push_back({&fault, &fault.fixes.front()});
    }
  }
  // Another fix may give a reader to what looks unused, so removals wait for a round of their own.
  const auto removes = [](const Choice& choice) { return is_removal(*choice.fix); };
  if (!std::ranges::all_of(chosen, removes)) std::erase_if(chosen, removes);
  return chosen;
}

/// One round of fixes. Each `apply` returns whether it made the edit.
class FixRound {
 public:
  FixRound(Rewriter& rewriter, const Analysis& analysis, std::span<const Diagnostic> faults)
      : rewriter_(&rewriter),
        analysis_(&analysis),
        index_(&analysis.index()),
        is_wanted_(index_->values().size()),
        is_removable_(index_->nodes().size()),
        is_restated_(index_->values().size()),
        is_sorted_(index_->graphs().size()) {
    for (const Diagnostic& fault : faults) {
      for (const Fix& fix : fault.fixes) {
        if (const auto* read = std::get_if<edit::SetInput>(&fix.edit)) want(*read);
        if (const auto* removal = std::get_if<edit::RemoveNode>(&fix.edit))
          is_removable_[removal->node] = true;
      }
    }
    keep_what_is_read();
  }

  bool apply(const edit::SortNodes& edit) {
    if (!is_sorted_[edit.graph]) rewriter_->reorder(edit.graph, order_nodes(*index_, edit.graph).nodes);
    is_sorted_[edit.graph] = true;
    return true;
  }

  bool apply(const edit::RemoveInitializer& edit) {
    if (!is_wanted_[edit.value]) rewriter_->remove_initializer(edit.value);
    return !is_wanted_[edit.value];
  }

  bool apply(const edit::RemoveNode& edit) {
    if (is_removable_[edit.node]) rewriter_->remove(edit.node);
    return is_removable_[edit.node];
  }

  bool apply(const edit::RemoveDeclaration& edit) {
    is_restated_[edit.value] = true;
    has_stale_declarations_ = true;
    rewriter_->drop_declaration(edit.value);
    if (!rewriter_->is_graph_output(edit.value)) return true;
    const Type stated = type_of((*index_)[edit.value].declaration->type);
    Type type = corrected(stated, rewriter_->type(edit.value));
    if (type == stated && type.shape) type.shape = Dims(type.shape->size());
    rewriter_->restate(edit.value, type);
    return true;
  }

  bool apply(const edit::RenameNode& edit) {
    const Node& node = (*index_)[edit.node];
    NodeDraft& draft = rewriter_->edit(edit.node);
    draft.name = rewriter_->fresh_name((node.name.empty() ? node.op : node.name).text());
    if (index_->values_are_ports()) draft.set_output_count(node.outputs.size());
    return true;
  }

  bool apply(const edit::SetInput& edit) {
    rewriter_->edit(edit.node).inputs.at(edit.slot) = edit.value;
    return true;
  }

  bool apply(const edit::CastInput& edit) {
    Name& input = rewriter_->edit(edit.node).inputs.at(edit.slot);
    NodeDraft& cast = rewriter_->insert_before(edit.node, "cast", {input});
    rewriter_->backend().make_cast(cast, edit.to);
    const Type& from = analysis_->type(index_->inputs(edit.node)[edit.slot]);
    Type to = from;
    to.dtype = edit.to;
    rewriter_->backend().state_types(cast, {&from, 1}, {&to, 1});
    input = cast.output();
    return true;
  }

  bool apply(const edit::ImportOpset& edit) {
    rewriter_->import_opset(edit.graph, edit.domain.text(), edit.version);
    return true;
  }

  bool apply(const edit::OrderInputs& edit) {
    // A draft keeps the two kinds of input apart.
    rewriter_->edit(edit.node);
    return true;
  }

  /// One stale type hides those that follow from it. They are found all at once, by what is inferred without
  /// any of them.
  void drop_hidden_declarations(std::vector<AppliedFix>& applied) {
    if (!has_stale_declarations_) return;
    for (const ValueId value : index_->values()) {
      const ValueEntry& entry = (*index_)[value];
      if (entry.declaration == nullptr || !entry.producer || is_restated_[value] ||
          std::ranges::contains((*index_)[entry.graph].outputs, value))
        continue;
      const Type stated = type_of(entry.declaration->type);
      const Type& computed = rewriter_->type(value);
      // What is in plain sight has had its own diagnostic, which the user may have silenced.
      if (!contradicts(stated, computed) || contradicts(stated, analysis_->type(value))) continue;
      rewriter_->drop_declaration(value);
      applied.push_back(
          {.code = dtypes_conflict(stated, computed) ? Code::type_mismatch : Code::shape_mismatch,
           .message = fmt::format("'{}' is stated to be {}, but is {}", entry.name, stated, computed),
           .node = (*index_)[entry.producer].name,
           .title = fmt::format("Drop the stated type of '{}'", entry.name)});
    }
  }

 private:
  /// What a mistyped name may have meant is not dead.
  void want(const edit::SetInput& edit) {
    if (const ValueId value = rewriter_->scopes().find(index_->graph_of(edit.node), edit.value))
      is_wanted_[value] = true;
  }

  [[nodiscard]] bool goes(NodeId node) const {
    while (node && !is_removable_[node]) node = (*index_)[index_->graph_of(node)].owner;
    return static_cast<bool>(node);
  }

  /// A dead node stays if one that reads it does.
  void keep_what_is_read() {
    const auto is_read = [&](ValueId value) {
      return is_wanted_[value] ||
             std::ranges::any_of(index_->uses(value), [&](const Use& use) { return !goes(use.node); });
    };
    std::vector<NodeId> kept;
    for (const NodeId node : index_->nodes()) {
      if (!is_removable_[node]) continue;
      const bool is_awaited =
          !std::ranges::all_of(index_->control_outputs(node), [&](NodeId waiting) { return goes(waiting); });
      if (is_awaited || std::ranges::any_of(index_->outputs(node), is_read)) kept.push_back(node);
    }
    while (!kept.empty()) {
      const NodeId node = kept.back();
      kept.pop_back();
      if (!is_removable_[node]) continue;
      is_removable_[node] = false;
      std::ranges::copy_if(index_->control_inputs(node), std::back_inserter(kept),
                           [](NodeId awaited) { return static_cast<bool>(awaited); });
      for (const std::span<const ValueId> read : {index_->inputs(node), index_->captures(node)}) {
        for (const ValueId value : read) {
          if (value) is_wanted_[value] = true;
          if (value && (*index_)[value].producer) kept.push_back((*index_)[value].producer);
        }
      }
    }
  }

  Rewriter* rewriter_;
  const Analysis* analysis_;
  const Index* index_;
  IdVector<ValueId, bool> is_wanted_;
  IdVector<NodeId, bool> is_removable_;
  IdVector<ValueId, bool> is_restated_;
  IdVector<GraphId, bool> is_sorted_;
  bool has_stale_declarations_ = false;
};

}  // namespace

FixOutcome apply_fixes(const AnalysisPtr& original, const Backend& backend, const FixRequest& request) {
  WorkingModel working(original, request.task);
  Origins origins(original->index());
  FixOutcome outcome;
  for (std::size_t round = 0; round < most_fixing_rounds; ++round) {
    const AnalysisPtr analysis = working.checked();
    const std::vector<Diagnostic> faults = request.review(*analysis);
    Rewriter rewriter(working, backend);
    FixRound fixes(rewriter, *analysis, faults);
    std::vector<AppliedFix> applied;
    for (const auto [fault, fix] : choose_fixes(faults, request.applies_unsafe)) {
      if (!std::visit([&](const auto& edit) { return fixes.apply(edit); }, fix->edit)) continue;
      const Name node = fault->at.node ? analysis->index()[fault->at.node].name : Name();
      applied.push_back({fault->code, fault->message, node, fix->title, fix->safe});
    }
    fixes.drop_hidden_declarations(applied);

    ModelPtr fixed = rewriter.finish(origins);
    if (!fixed) break;
    working.advance(std::move(fixed));
    outcome.applied.insert(outcome.applied.end(), applied.begin(), applied.end());
  }
  outcome.result = working.checked();
  return outcome;
}

}  // namespace graphlens
