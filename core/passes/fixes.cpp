#include "core/passes/fixes.h"

#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <unordered_set>
#include <utility>

#include "core/index/order.h"
#include "core/passes/pipeline.h"
#include "core/passes/rewriter.h"

namespace graphlens {
namespace {

/// Each costs an analysis. Faults that hide behind this many others are left for another run.
constexpr std::size_t most_fixing_rounds = 32;
/// How many analyses may go into telling harmful fixes from the others. After that they are judged in groups.
constexpr std::size_t most_splits = 64;

bool is_removal(const Fix& fix) {
  return std::holds_alternative<edit::RemoveNode>(fix.edit) ||
         std::holds_alternative<edit::RemoveInitializer>(fix.edit);
}

const edit::RunPasses* passes_in(const Fix& fix) { return std::get_if<edit::RunPasses>(&fix.edit); }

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

bool has_code(std::span<const Diagnostic> faults, Code code) {
  return std::ranges::contains(faults, code, &Diagnostic::code);
}

/// Whether the fix would read a value that has readers already. If some node has none, that one is the
/// likelier source, and the fix would leave it dead for good.
bool is_weak_guess(const Fix& fix, const Index& index, const NameResolver& scopes) {
  const auto* read = std::get_if<edit::SetInput>(&fix.edit);
  const ValueId value = read != nullptr ? scopes.find(index.graph_of(read->node), read->value) : ValueId();
  return value && index[value].reads > 0;
}

/// One round of fixes. Each `apply` returns whether it made the edit.
class FixRound {
 public:
  FixRound(Rewriter& rewriter, const Analysis& analysis, std::span<const Choice> choices)
      : rewriter_(&rewriter),
        analysis_(&analysis),
        index_(&analysis.index()),
        is_wanted_(index_->values().size()),
        is_removable_(index_->nodes().size()),
        is_restated_(index_->values().size()),
        is_sorted_(index_->graphs().size()) {
    for (const Choice& choice : choices) {
      if (const auto* removal = std::get_if<edit::RemoveNode>(&choice.fix->edit))
        is_removable_[removal->node] = true;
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
    rewriter_->rename(edit.node);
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

  /// Passes have rounds of their own: see `Fixer::run_passes`.
  static bool apply(const edit::RunPasses&) { return false; }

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

/// The model after some fixes.
struct Fixed {
  WorkingModel working;
  std::vector<Diagnostic> faults;
  std::vector<AppliedFix> applied;

  [[nodiscard]] std::ptrdiff_t errors() const {
    return std::ranges::count(faults, Severity::error, &Diagnostic::severity);
  }
  /// A safe fix may uncover faults that have safe fixes in turn.
  [[nodiscard]] std::ptrdiff_t lasting_errors() const {
    return std::ranges::count_if(faults, is_lasting_error);
  }
  [[nodiscard]] std::ptrdiff_t dead_nodes() const {
    return std::ranges::count(faults, Code::dead_node, &Diagnostic::code);
  }

  static bool is_lasting_error(const Diagnostic& fault) {
    return fault.severity == Severity::error && !std::ranges::contains(fault.fixes, true, &Fix::safe);
  }
};

/// Applies fixes round by round, and leaves out those that do harm.
class Fixer {
 public:
  Fixer(const Backend& backend, const FixRequest& request) : backend_(&backend), request_(&request) {}

  FixOutcome run(const AnalysisPtr& original) {
    Fixed now{WorkingModel(original, request_->task), request_->review(*original)};
    // The last state with no more errors than any before it.
    FixOutcome outcome{original};
    std::ptrdiff_t fewest_errors = now.errors();
    std::vector<AppliedFix> applied;
    for (std::size_t round = 0; round < most_fixing_rounds; ++round) {
      const std::vector<Choice> choices = choose(now);
      const std::size_t rejections = rejected_.size();
      Trial best;
      try_adding(now, choices, best);
      if (!best.result && rejected_.size() == rejections) break;
      if (!best.result) continue;
      has_guessed_ |= std::ranges::any_of(best.choices, [](const Choice& choice) {
        return std::holds_alternative<edit::SetInput>(choice.fix->edit);
      });
      now = *std::move(best.result);
      applied.append_range(now.applied);
      if (now.errors() > fewest_errors) continue;
      fewest_errors = now.errors();
      outcome = {now.working.checked(), applied};
    }
    outcome.refusal = refusal_;
    return outcome;
  }

 private:
  /// The fixes of a round that have been found harmless so far.
  struct Trial {
    std::vector<Choice> choices;
    std::optional<Fixed> result;
  };

  [[nodiscard]] std::vector<Choice> choose(Fixed& now) const {
    const Index& index = now.working.checked()->index();
    const NameResolver scopes(index);
    // What looks unused may be what a dangling name meant, also after a guess at that name.
    const bool may_remove = !has_guessed_ && !has_code(now.faults, Code::unresolved_input) &&
                            !has_code(now.faults, Code::unresolved_output);
    const bool has_dead_nodes = has_code(now.faults, Code::dead_node);
    std::vector<Choice> chosen;
    for (const Diagnostic& fault : now.faults) {
      auto fix = std::ranges::find(fault.fixes, true, &Fix::safe);
      if (fix == fault.fixes.end() && request_->applies_unsafe) fix = fault.fixes.begin();
      if (fix == fault.fixes.end() || rejected_.contains(fault.message)) continue;
      if (is_removal(*fix) ? may_remove : !has_dead_nodes || !is_weak_guess(*fix, index, scopes))
        chosen.push_back({&fault, &*fix});
    }
    // Passes go last, and one fix at a time.
    const auto runs_passes = [](const Choice& choice) { return passes_in(*choice.fix) != nullptr; };
    if (!chosen.empty() && std::ranges::all_of(chosen, runs_passes)) return {chosen.front()};
    std::erase_if(chosen, runs_passes);
    // Another fix may give a reader to what looks unused, so removals wait for a round of their own.
    const auto removes = [](const Choice& choice) { return is_removal(*choice.fix); };
    if (!std::ranges::all_of(chosen, removes)) std::erase_if(chosen, removes);
    return chosen;
  }

  /// Nothing if they refuse, or change nothing. The fix is then not tried again.
  std::optional<Fixed> run_passes(Fixed& start, const Choice& choice) {
    const auto [fault, fix] = choice;
    const AnalysisPtr analysis = start.working.checked();
    Pipeline pipeline(analysis, *backend_, request_->task);
    const Pipeline::Skipped* refusal = pipeline.run_all(passes_in(*fix)->passes);
    rejected_.insert(fault->message);
    if (refusal != nullptr) refusal_ = refusal->reason;
    if (refusal != nullptr || pipeline.result() == analysis) return std::nullopt;
    const Name node = fault->at.node ? analysis->index()[fault->at.node].name : Name();
    return Fixed{WorkingModel(pipeline.result(), request_->task),
                 request_->review(*pipeline.result()),
                 {{fault->code, fault->message, node, fix->title, fix->safe}}};
  }

  /// Nothing if they change nothing.
  std::optional<Fixed> apply(Fixed& start, std::span<const Choice> choices) {
    if (passes_in(*choices.front().fix) != nullptr) return run_passes(start, choices.front());
    const AnalysisPtr analysis = start.working.checked();
    Rewriter rewriter(start.working, *backend_);
    FixRound fixes(rewriter, *analysis, choices);
    std::vector<AppliedFix> applied;
    for (const auto [fault, fix] : choices) {
      if (!std::visit([&](const auto& edit) { return fixes.apply(edit); }, fix->edit)) continue;
      const Name node = fault->at.node ? analysis->index()[fault->at.node].name : Name();
      applied.push_back({fault->code, fault->message, node, fix->title, fix->safe});
    }
    fixes.drop_hidden_declarations(applied);

    Origins origins(analysis->index());
    ModelPtr model = rewriter.finish(origins);
    if (!model) return std::nullopt;
    Fixed fixed{.working = start.working, .applied = std::move(applied)};
    fixed.working.advance(std::move(model));
    fixed.faults = request_->review(*fixed.working.checked());
    return fixed;
  }

  /// Adds the harmless fixes of `group` to `best`. A group that falls short of its promise is tried in
  /// halves.
  void try_adding(Fixed& start, std::span<const Choice> group, Trial& best) {
    if (group.empty()) return;
    std::vector<Choice> choices = best.choices;
    choices.append_range(group);
    std::optional<Fixed> after = apply(start, choices);
    if (!after) return;

    const Fixed& before = best.result ? *best.result : start;
    const bool are_safe = std::ranges::all_of(group, [](const Choice& choice) { return choice.fix->safe; });
    const bool kills_nodes = !are_safe && after->dead_nodes() > before.dead_nodes();
    const std::ptrdiff_t cured = before.lasting_errors() - after->lasting_errors();
    const std::ptrdiff_t promised = std::ranges::count_if(
        group, [](const Choice& choice) { return Fixed::is_lasting_error(*choice.fault); });
    if ((kills_nodes || cured < promised) && group.size() > 1 && splits_ < most_splits) {
      ++splits_;
      after.reset();
      try_adding(start, group.first(group.size() / 2), best);
      try_adding(start, group.subspan(group.size() / 2), best);
    } else if (kills_nodes || cured < 0) {
      for (const Choice& choice : group) rejected_.insert(choice.fault->message);
    } else {
      best = {std::move(choices), std::move(after)};
    }
  }

  const Backend* backend_;
  const FixRequest* request_;
  /// The messages of the faults whose fixes did harm.
  std::unordered_set<std::string> rejected_;
  std::string refusal_;
  std::size_t splits_ = 0;
  bool has_guessed_ = false;
};

}  // namespace

FixOutcome apply_fixes(const AnalysisPtr& original, const Backend& backend, const FixRequest& request) {
  return Fixer(backend, request).run(original);
}

}  // namespace graphlens
