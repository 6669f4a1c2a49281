#include "core/run/comparison.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <ranges>
#include <set>

#include "core/diff/diff.h"
#include "core/run/agreement.h"
#include "core/run/faults.h"
#include "core/run/parts.h"
#include "core/run/precision.h"

namespace graphlens {
namespace {

/// For each new name, the position of the old: by name, and the rest in their order if they are as many.
std::vector<std::optional<std::size_t>> pair_names(std::span<const Name> was, std::span<const Name> now) {
  std::map<std::string_view, std::size_t> old_positions;
  for (std::size_t position = 0; position < was.size(); ++position)
    old_positions.emplace(was[position].text(), position);
  std::vector<std::optional<std::size_t>> positions;
  for (const Name name : now) {
    const auto found = old_positions.find(name.text());
    positions.push_back(found != old_positions.end() ? std::optional(found->second) : std::nullopt);
  }
  if (was.size() != now.size()) return positions;
  std::size_t next = 0;
  for (std::optional<std::size_t>& position : positions) {
    if (position) continue;
    while (std::ranges::contains(positions, next)) ++next;
    position = next;
  }
  return positions;
}

std::vector<Name> names_of(const Index& index, std::span<const ValueId> values) {
  std::vector<Name> names;
  for (const ValueId value : values) names.push_back(value ? index[value].name : Name());
  return names;
}

Follower pair_inputs(const Program& before, Program& after) {
  const std::vector<ValueId> was = required_inputs(before.index());
  const std::vector<ValueId> now = required_inputs(after.index());
  const std::vector<Name> old_names = names_of(before.index(), was);
  const auto positions = pair_names(old_names, names_of(after.index(), now));
  Follower follower{&after};
  for (std::size_t i = 0; i < now.size(); ++i) {
    if (!positions[i]) {
      throw OptionError(fmt::format("the new model's input '{}' has no counterpart among the old one's: {}",
                                    after.index()[now[i]].name, fmt::join(old_names, ", ")));
    }
    follower.sources[now[i]] = was[*positions[i]];
  }
  for (const ValueId input : after.index()[main_graph].inputs) {
    const ValueId same_name = before.index().find_value(after.index()[input].name.text());
    if (same_name) follower.sources.emplace(input, same_name);
  }
  return follower;
}

/// Where the new model has fixed a size that the old one left open, only that size can be compared.
std::map<ValueId, Dims> stated_shapes(const Follower& follower) {
  std::map<ValueId, Dims> shapes;
  for (const auto& [input, source] : follower.sources) {
    if (const Shape& shape = follower.program->analysis().type(input).shape) shapes[source] = *shape;
  }
  return shapes;
}

bool fixes_a_size(const Type& was, const Type& now) {
  return was.shape && now.shape &&
         std::ranges::any_of(std::views::zip(*was.shape, *now.shape), [](const auto& dims) {
           return !std::get<0>(dims).is_number() && std::get<1>(dims).is_number();
         });
}

std::string number_text(double number) {
  const std::string text = fmt::format("{:.7g}", number);
  return text.find_first_not_of("-0123456789") == std::string::npos ? text + ".0" : text;
}

class RunComparer {
 public:
  RunComparer(Program& before, Program& after, const CompareOptions& options)
      : before_(before),
        after_(after),
        options_(options),
        budget_(error_budget_of(before, after)),
        follower_(pair_inputs(before, after)),
        maker_(before, options.inputs, stated_shapes(follower_)),
        old_positions_(pair_names(names_of(before.index(), before.index()[main_graph].outputs),
                                  names_of(after.index(), after.index()[main_graph].outputs))) {
    if (options.relative || options.absolute) {
      tolerance_ = {.relative = options.relative.value_or(0), .absolute = options.absolute.value_or(0)};
    } else {
      tolerance_ = {.relative = budget_.each,
                    .adds_mean = true,
                    .masks_may_change = budget_.overall > single_precision.overall};
      follower_.takes_large_inputs = budget_.overall <= single_precision.overall;
      result_.precision = budget_.name;
      result_.allowed_error = budget_.overall;
    }
  }

  RunComparison compare() {
    // First, while the runtime holds no weights.
    const std::optional<RunFailure> refusal = after_.try_whole(nullptr);
    Trials trials = run_trials(before_, maker_, &follower_);
    for (const Trial& trial : trials.failed)
      result_.before.diagnostics.push_back(diagnose_failure(before_, *trial.runs.front().failure));
    for (const Trial& trial : trials.passed) {
      // Where usual inputs show a difference, its figures say more.
      if (worst_ == nullptr || !trial.recipe.is_large) compare(trial);
    }
    if (furthest_ == nullptr)
      furthest_ = trials.passed.empty() ? &trials.failed.front() : &trials.passed.front();
    result_.inputs = report_inputs(before_, maker_, worst_ != nullptr ? *worst_ : *furthest_);
    if (refusal && result_.after.diagnostics.empty())
      result_.after.diagnostics.push_back(diagnose_failure(after_, *refusal));
    result_.before.not_run = std::move(trials.not_run.front());
    result_.after.not_run = std::move(trials.not_run.back());
    if (trials.passed.empty()) result_.after.not_run = {{main_graph, "the old model does not run"}};
    mark_uncompared();

    if (worst_ != nullptr) {
      blame(*worst_, trials.passed);
    } else if (result_.runs > 0 && result_.after.diagnostics.empty()) {
      blame_faint_differences(trials.passed.front());
    }
    const std::string objection = find_objection();
    result_.agree = objection.empty();
    result_.verdict = result_.agree ? "the outputs agree" + describe_caveats() : objection;
    return std::move(result_);
  }

 private:
  void compare(const Trial& trial) {
    const Run& was = trial.runs.front();
    const Run& now = trial.runs.back();
    if (misfit_.empty()) misfit_ = find_misfit(was);
    if (now.failure) {
      result_.after.diagnostics.push_back(diagnose_failure(after_, *now.failure));
      result_.culprits.push_back({.node = now.failure->node, .harm = Deviation::worst});
      if (!now.failure->node) result_.culprits.pop_back();
      return;
    }
    std::size_t listed = 0;
    for (std::size_t position = 0; position < now.outputs.size(); ++position) {
      if (!old_positions_[position]) continue;
      OutputComparison output = compare_output(was, *old_positions_[position], now, position);
      const auto rank = [](const OutputComparison& each) {
        return std::pair(!each.agrees, each.deviation.judged_error());
      };
      if (!output.agrees && (worst_ == nullptr || output.deviation.judged_error() > worst_error_)) {
        worst_ = &trial;
        worst_error_ = output.deviation.judged_error();
      }
      if (output.deviation.judged_error() > furthest_error_) {
        furthest_ = &trial;
        furthest_error_ = output.deviation.judged_error();
      }
      if (result_.runs == 0) {
        result_.outputs.push_back(std::move(output));
      } else if (rank(output) > rank(result_.outputs[listed])) {
        result_.outputs[listed] = std::move(output);
      }
      if (has_comparable_elements(was, *old_positions_[position])) compared_.insert(listed);
      if (!is_all_zeros(*was.outputs[*old_positions_[position]])) not_all_zeros_.insert(listed);
      ++listed;
    }
    ++result_.runs;
  }

  /// An output that is empty by its type has nothing to differ in.
  [[nodiscard]] bool has_comparable_elements(const Run& was, std::size_t position) const {
    const RuntimeValue& held = *was.outputs[position];
    const Shape& shape = before_.analysis().type(before_.index()[main_graph].outputs[position]).shape;
    if (held.kind == TypeKind::optional || (shape && product(*shape).is(0))) return true;
    const Statistics statistics = before_.runtime().statistics(held);
    return statistics.count > statistics.nans + statistics.infinities();
  }

  [[nodiscard]] bool is_all_zeros(const RuntimeValue& output) const {
    const Statistics& numbers = before_.runtime().statistics(output);
    return numbers.count > 0 && numbers.is_finite() && numbers.magnitude() == 0;
  }

  /// Node by node, nothing holds an input to its stated shape; a runtime does. Empty if all fit.
  [[nodiscard]] std::string find_misfit(const Run& was) const {
    for (const auto& [input, source] : follower_.sources) {
      if (!was.inputs.contains(source)) continue;
      const Type given = type_at_run_time(before_, source, *was.inputs.at(source));
      if (const Type& type = after_.analysis().type(input); shapes_conflict(type, given)) {
        return fmt::format("the new model's input '{}' is {}, and cannot take the old one's {}",
                           after_.index()[input].name, type, given);
      }
    }
    return {};
  }

  void mark_uncompared() {
    for (std::size_t listed = 0; listed < result_.outputs.size(); ++listed) {
      OutputComparison& output = result_.outputs[listed];
      if (output.agrees && !compared_.contains(listed)) output.agrees = output.is_compared = false;
    }
  }

  /// What a caller must know of two models that agree; empty, or the rest of that sentence.
  [[nodiscard]] std::string describe_caveats() const {
    std::vector<std::string> changes;
    const auto add = [&](std::string_view role, Name name, DType was, DType now) {
      if (was != now) changes.push_back(fmt::format("the {} '{}' is {} and was {}", role, name, now, was));
    };
    for (const auto& [input, source] : follower_.sources) {
      add("input", after_.index()[input].name, before_.analysis().type(source).dtype,
          after_.analysis().type(input).dtype);
      if (fixes_a_size(before_.analysis().type(source), after_.analysis().type(input))) {
        changes.push_back(fmt::format("the input '{}' is {} and was {}", after_.index()[input].name,
                                      after_.analysis().type(input), before_.analysis().type(source)));
      }
    }
    for (std::size_t listed = 0; listed < result_.outputs.size(); ++listed) {
      const OutputComparison& output = result_.outputs[listed];
      add("output", output.name, output.old_type.dtype, output.type.dtype);
      if (!not_all_zeros_.contains(listed))
        changes.push_back(fmt::format("the output '{}' held only zeros", output.name));
    }
    if (changes.empty()) return {};
    if (changes.size() <= 2) return fmt::format(", but {}", fmt::join(changes, ", and "));
    return fmt::format(", but {}, and {} more such", changes.front(), changes.size() - 1);
  }

  /// An input or output of the old model about which the runs have shown nothing; empty if there is none.
  [[nodiscard]] std::string find_uncompared() const {
    const Index& index = before_.index();
    for (const ValueId input : required_inputs(index)) {
      if (is_live(before_, input) && !std::ranges::contains(std::views::values(follower_.sources), input))
        return fmt::format("the new model lacks the input '{}', which the old one reads", index[input].name);
    }
    for (const OutputComparison& output : result_.outputs) {
      if (output.is_compared) continue;
      return fmt::format("the output '{}' had no finite element to compare; --feed can give other inputs",
                         output.old_name);
    }
    return {};
  }

  [[nodiscard]] OutputComparison compare_output(const Run& was, std::size_t old_position, const Run& now,
                                                std::size_t position) const {
    const ValueId old_value = before_.index()[main_graph].outputs[old_position];
    const ValueId value = after_.index()[main_graph].outputs[position];
    const Deviation deviation =
        deviation_from_output(after_.runtime(), was, old_position, *now.outputs[position], tolerance_);
    return {.name = after_.index()[value].name,
            .old_name = before_.index()[old_value].name,
            .type = type_at_run_time(after_, value, *now.outputs[position]),
            .old_type = type_at_run_time(before_, old_value, *was.outputs[old_position]),
            .deviation = deviation,
            .agrees = elements_agree(after_.runtime(), *was.outputs[old_position], *now.outputs[position],
                                     deviation, tolerance_) &&
                      (result_.precision.empty() || deviation.judged_error() <= result_.allowed_error)};
  }

  void blame(const Trial& trial, std::span<const Trial> all) {
    const Run& was = trial.runs.front();
    const Run& now = trial.runs.back();
    result_.before.diagnostics.append_range(find_non_finite_values(before_, was));
    if (has_finite_outputs(before_.runtime(), was))
      result_.after.diagnostics.append_range(find_non_finite_values(after_, now));

    const double noise = std::min({budget_.overall, half_precision.overall, worst_error_}) / 100;
    const ValuePairs pairs = pair_values();
    std::vector<Culprit> culprits = find_culprits(before_, was, after_, now, pairs, {tolerance_, noise});
    const double allowed = result_.precision.empty() ? Deviation::worst : result_.allowed_error;
    result_.remedy = find_remedy(before_, after_, pairs, {trial, all, worst_error_, tolerance_, allowed});
    if (result_.remedy) add_culprits_of(*result_.remedy, culprits);
    result_.culprits.append_range(culprits);
  }

  /// Outputs may hardly feel a node that is plainly wrong, as in a model that has not been trained.
  void blame_faint_differences(const Trial& trial) {
    constexpr double plainly_wrong = 1e-2;
    double error = 0;
    for (const OutputComparison& output : result_.outputs) error = std::max(error, output.deviation.error());
    if (error == 0 || budget_.overall > single_precision.overall) return;
    result_.culprits = find_culprits(before_, trial.runs.front(), after_, trial.runs.back(), pair_values(),
                                     {tolerance_, plainly_wrong});
    // One that would do more harm than has been done is made up for by another: the two were rewritten
    // together.
    std::erase_if(result_.culprits,
                  [&](const Culprit& culprit) { return culprit.harm == 0 || culprit.harm > 2 * error; });
  }

  [[nodiscard]] ValuePairs pair_values() const {
    std::vector<std::pair<ValueId, ValueId>> outputs;
    for (std::size_t position = 0; position < old_positions_.size(); ++position) {
      if (!old_positions_[position]) continue;
      outputs.emplace_back(after_.index()[main_graph].outputs[position],
                           before_.index()[main_graph].outputs[*old_positions_[position]]);
    }
    return {before_, after_, outputs, {options_.task.stop}};
  }

  /// Why the two cannot be said to agree; empty if they can.
  [[nodiscard]] std::string find_objection() const {
    const auto has_failed = [](const ComparedModel& model) {
      return std::ranges::contains(model.diagnostics, Code::run_failed, &Diagnostic::code);
    };
    if (has_failed(result_.after)) return "the new model does not run";
    if (result_.runs == 0) return "the old model does not run, so nothing was compared";
    if (!misfit_.empty()) return misfit_;
    if (worst_ != nullptr) {
      const auto differs = [](const OutputComparison& output) {
        return !output.agrees && output.is_compared &&
               (output.deviation.shared_nans == 0 || output.deviation.outside > output.deviation.shared_nans);
      };
      return std::ranges::any_of(result_.outputs, differs) ? "the outputs differ"
                                                           : "both models give NaN, which cannot be compared";
    }
    const std::vector<const Declaration*>& old_outputs = before_.index().model().main.outputs;
    for (std::size_t position = 0; position < old_outputs.size(); ++position) {
      if (!std::ranges::contains(old_positions_, position) &&
          !std::ranges::contains(result_.outputs, old_outputs[position]->name, &OutputComparison::old_name))
        return fmt::format("the new model lacks the output '{}'", old_outputs[position]->name);
    }
    if (result_.outputs.empty()) return "the models have no outputs to compare";
    if (has_failed(result_.before) || (has_gaps() && !are_the_same_model()))
      return "the outputs agree where both ran, but some branches were never run";
    return find_uncompared();
  }

  /// Whether a branch that was never run may matter. One that must fail does not in the old model, nor in the
  /// new if the old one's did.
  [[nodiscard]] bool has_gaps() const {
    const auto is_open = [](const NotRun& entry) { return !entry.is_ruled_out && !entry.always_fails; };
    const std::vector<NotRun>& was = result_.before.not_run;
    const std::vector<NotRun>& now = result_.after.not_run;
    if (std::ranges::any_of(was, is_open) || std::ranges::any_of(now, is_open)) return true;
    if (std::ranges::none_of(now, &NotRun::always_fails)) return false;
    const ValuePairs pairs = pair_values();
    return std::ranges::any_of(now, [&](const NotRun& entry) {
      const NodeId old_owner = pairs.predecessor(after_.index()[entry.graph].owner);
      return entry.always_fails && std::ranges::none_of(was, [&](const NotRun& old_entry) {
               return old_entry.always_fails && before_.index()[old_entry.graph].owner == old_owner;
             });
    });
  }

  [[nodiscard]] bool are_the_same_model() const {
    const ModelDiff diff =
        diff_models(before_.analysis(), after_.analysis(), {.compare_weights = true}, {options_.task.stop});
    return !diff.differs() && diff.uncompared.count == 0;
  }

  Program& before_;
  Program& after_;
  const CompareOptions& options_;
  ErrorBudget budget_;
  Tolerance tolerance_;
  Follower follower_;
  InputMaker maker_;
  /// For each output of the new model.
  std::vector<std::optional<std::size_t>> old_positions_;
  /// The positions in `result_.outputs` of those that had something to compare in some run.
  std::set<std::size_t> compared_;
  std::set<std::size_t> not_all_zeros_;
  std::string misfit_;
  /// The trial in which an output is furthest out of its tolerance.
  const Trial* worst_ = nullptr;
  double worst_error_ = 0;
  /// The trial in which an output differs most, even if within its tolerance.
  const Trial* furthest_ = nullptr;
  double furthest_error_ = 0;
  RunComparison result_;
};

}  // namespace

RunComparison compare_runs(Program& before, Program& after, const CompareOptions& options) {
  return RunComparer(before, after, options).compare();
}

std::string describe(const Deviation& deviation, std::span<const std::int64_t> dims) {
  if (!deviation.has_same_shape) return "has another shape";
  if (deviation.outside == 0 && deviation.judged_error() > deviation.error())
    return fmt::format("has an error of {:.3g} in one of the tensors that it joins", deviation.part_error);
  if (deviation.outside == 0) return fmt::format("is off by up to {:.3g}", deviation.max_error);
  std::vector<std::uint64_t> place(dims.size());
  std::uint64_t rest = deviation.first;
  for (std::size_t axis = dims.size(); axis-- > 0;) {
    place[axis] = rest % static_cast<std::uint64_t>(dims[axis]);
    rest /= static_cast<std::uint64_t>(dims[axis]);
  }
  if (dims.empty() && deviation.count > 1) place = {deviation.first};
  return fmt::format("differs in {} of {} elements: at [{}] it is {}, and was {}", deviation.outside,
                     deviation.count, fmt::join(place, ", "), number_text(deviation.first_new),
                     number_text(deviation.first_old));
}

}  // namespace graphlens
