#include "core/run/trials.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <set>
#include <tuple>

#include "core/index/labels.h"
#include "core/ir/elements.h"
#include "core/run/input_sizes.h"
#include "core/run/parts.h"

namespace graphlens {
namespace {

constexpr std::size_t most_attempts = 96;
constexpr std::size_t most_constants = 4;
constexpr double largest_tried_size = 4096;

/// In the order in which they are tried: a prompt with a cache, a decoder's step, a prompt alone; the same
/// for a model that was traced at a batch of one; and sizes for models that need large inputs, or small.
constexpr auto size_choices = std::to_array<PreferredSizes>({
    {},
    {.sequence = 1},
    {.past = 0},
    {.batch = 1},
    {.batch = 1, .sequence = 1},
    {.batch = 1, .past = 0},
    {.batch = 1, .sequence = 512, .side = 224},
    {.batch = 1, .sequence = 256, .side = 256},
    {.batch = 1, .sequence = 4, .side = 8},
    {.items = 16},
});

/// What a subgraph's conditions are computed from.
struct Causes {
  /// The main graph's inputs whose elements count.
  std::vector<ValueId> inputs;
  bool has_sizes = false;
  /// Single numbers on the way, the nearest first.
  std::vector<double> constants;
};

/// The values that one is computed from. For a function's input, those that its calls pass.
std::vector<ValueId> sources_of(const Program& program, ValueId value) {
  const Index& index = program.index();
  const ValueEntry& entry = index[value];
  const GraphEntry& graph = index[entry.graph];
  std::vector<ValueId> sources;
  if (const NodeId node = entry.producer ? entry.producer : graph.owner) {
    sources.append_range(index.inputs(node));
    sources.append_range(index.captures(node));
  } else if (graph.function != nullptr) {
    const auto slot = static_cast<std::size_t>(std::ranges::find(graph.inputs, value) - graph.inputs.begin());
    for (const NodeId call : index.nodes()) {
      if (program.analysis().callee(call) == graph.function && slot < index.inputs(call).size())
        sources.push_back(index.inputs(call)[slot]);
    }
  }
  return sources;
}

/// Whether it is an input whose default is one number. Before IR version 4, no default can be overridden.
bool is_setting(const Index& index, ValueId value) {
  const ValueEntry& entry = index[value];
  return entry.kind == ValueKind::input && entry.initializer != nullptr &&
         element_count(entry.initializer->dims) == 1 && index.model().ir_version >= 4;
}

Causes causes_of(const Program& program, GraphId graph) {
  const Index& index = program.index();
  Causes causes;
  std::vector<ValueId> found = program.conditions(graph);
  std::set<ValueId> seen(found.begin(), found.end());
  for (std::size_t next = 0; next < found.size(); ++next) {
    const ValueId value = found[next];
    if (const Tensor* tensor = program.constant(value)) {
      const bool is_number = has_raw_data_in_memory(*tensor) && has_readable_elements(tensor->dtype) &&
                             element_count(tensor->dims) == 1;
      const double number = is_number ? real_at(tensor->bytes, tensor->dtype, 0) : std::nan("");
      if (std::abs(number) < 1e15 && causes.constants.size() < most_constants)
        causes.constants.push_back(number);
      if (!is_setting(index, value)) continue;
    }
    if (index[value].kind == ValueKind::input && index[value].graph == main_graph) {
      causes.inputs.push_back(value);
    } else if (index[value].producer && program.reads_only_shape(index[value].producer)) {
      causes.has_sizes = true;
    } else {
      for (const ValueId source : sources_of(program, value)) {
        if (source && seen.insert(source).second) found.push_back(source);
      }
    }
  }
  return causes;
}

/// The analysis takes an input's default for its value, but a caller may give another.
bool is_unreachable(const Program& program, GraphId graph) {
  return program.is_ruled_out(graph) &&
         std::ranges::none_of(causes_of(program, graph).inputs,
                              [&](ValueId input) { return is_setting(program.index(), input); });
}

/// Sizes that differ from the first: in all axes and also from each other, in all axes, in all but the batch,
/// and in the batch alone.
std::array<PreferredSizes, 4> other_sizes(const PreferredSizes& first) {
  PreferredSizes but_batch = first;
  but_batch.sequence = first.sequence > 1 ? first.sequence * 3 / 4 : 1;
  but_batch.past = first.past * 2;
  but_batch.side = first.side * 3 / 2;
  but_batch.items = first.items + 1;
  std::array sizes{but_batch, but_batch, but_batch, first};
  sizes[0].is_uneven = true;
  sizes[0].batch = sizes[1].batch = sizes[3].batch = first.batch + 1;
  return sizes;
}

/// The numbers worth filling an input with, to turn a condition.
std::vector<double> fills_for(DType dtype, std::span<const double> constants) {
  if (dtype == DType::boolean) return {1, 0};
  std::vector<double> fills;
  for (const double constant : constants)
    fills.append_range(std::array{constant, constant + 1, constant - 1, constant + 2});
  fills.append_range(std::array{1, 0, -1, 100, -100});
  return fills;
}

bool lies_in(const Index& index, NodeId node, GraphId graph) {
  GraphId around = node ? index.graph_of(node) : GraphId();
  while (around && around != graph) around = index[around].parent;
  return around == graph;
}

class TrialSearch {
 public:
  TrialSearch(Program& reference, const InputMaker& maker, const Follower* follower)
      : maker_(maker), follower_(follower) {
    sides_.emplace_back(reference);
    if (follower != nullptr) sides_.emplace_back(*follower->program);
  }

  Trials search() {
    Trial first = *attempt({});
    if (first.runs.front().failure || !has_finite_outputs(reference().runtime(), first.runs.front())) {
      if (std::optional<Trial> better = improve(first))
        result_.discarded = std::exchange(first, *std::move(better));
    }
    const std::optional<RunFailure> failure = first.runs.front().failure;
    base_ = first.recipe;
    if (failure) {
      result_.failed.push_back(std::move(first));
    } else {
      keep(std::move(first));
    }
    // Past a branch that fails, the others may still run.
    const bool is_in_branch =
        failure && failure->node && reference().index().graph_of(failure->node) != main_graph;
    for (Side& side : sides_) {
      for (const GraphId graph : side.program->index().graphs()) {
        if ((!failure || is_in_branch) && is_missing(side, graph)) reach(side, graph);
      }
    }
    if (follower_ != nullptr && !failure) vary_inputs();
    std::erase_if(result_.failed, [&](const Trial& trial) {
      const NodeId node = trial.runs.front().failure->node;
      return node && sides_.front().finished_by[reference().index().graph_of(node)];
    });
    for (const Side& side : sides_) result_.not_run.push_back(list_not_run(side));
    return std::move(result_);
  }

 private:
  struct Side {
    explicit Side(Program& model) : program(&model), finished_by(model.index().graphs().size()) {}

    Program* program;
    /// The first recipe with which a whole run went through the graph.
    IdVector<GraphId, std::optional<Recipe>> finished_by;
    std::map<GraphId, std::string> reasons;
  };

  [[nodiscard]] Program& reference() const { return *sides_.front().program; }

  /// Runs the reference, unless it has been run on these very inputs.
  std::optional<Trial> attempt(const Recipe& recipe) {
    const InputShapes shapes = maker_.shapes(recipe.sizes);
    const bool is_positive = recipe.is_positive && !shapes.empty();
    if (tried_.size() >= most_attempts ||
        !tried_
             .emplace(shapes, maker_.makes_sequences() ? recipe.sizes.items : 0, is_positive,
                      recipe.is_like_text, recipe.is_large, recipe.fills)
             .second)
      return std::nullopt;
    InputValues inputs = maker_.make(recipe);
    return Trial{recipe,
                 {follower_ != nullptr ? run_with_parts(reference(), std::move(inputs))
                                       : reference().run(std::move(inputs))}};
  }

  /// A trial with the same fills, which does not fail where this one did, or has finite outputs where it had
  /// not.
  std::optional<Trial> improve(const Trial& trial) {
    const std::optional<RunFailure>& failure = trial.runs.front().failure;
    if (failure && failure->is_certain) return std::nullopt;
    std::optional<Trial> best;
    for (const PreferredSizes& sizes :
         failure ? std::span(size_choices) : std::span(&trial.recipe.sizes, 1)) {
      for (const bool is_positive : {false, true}) {
        std::optional<Trial> other =
            attempt({.sizes = sizes, .is_positive = is_positive, .fills = trial.recipe.fills});
        if (!other || other->runs.front().failure) continue;
        if (has_finite_outputs(reference().runtime(), other->runs.front())) return other;
        if (failure && !best) best = std::move(other);
      }
      if (best) break;
    }
    return best;
  }

  /// Two models may agree only because masks were ones, a flag was false, a number was 1 or small, or a size
  /// was frozen.
  void vary_inputs() {
    Recipe padded = base_;
    Recipe large = base_;
    std::vector<Recipe> turned;
    for (const auto& [input, dims] : maker_.shapes(base_.sizes)) {
      const DType dtype = tensor_within(reference().analysis().type(input)).dtype;
      const std::string_view name = reference().index()[input].name.text();
      if (names_a_mask(name)) {
        padded.is_like_text = true;
      } else if (is_float(dtype)) {
        large.is_large = follower_->takes_large_inputs;
      } else if (element_count(dims) == 1 && dtype != DType::string) {
        turned.emplace_back(base_).fills[input] = dtype == DType::boolean ? 1 : 2;
      } else {
        padded.is_like_text |= mentions(name, "position") || !reference().special_values(input).empty();
      }
    }
    try_extra(padded);
    for (const PreferredSizes& sizes : other_sizes(base_.sizes)) {
      if (try_extra({.sizes = sizes, .is_positive = base_.is_positive})) break;
    }
    // An axis of 1 broadcasts, and a Squeeze removes it.
    Recipe single = base_;
    single.sizes.batch = 1;
    try_extra(single);
    for (const Recipe& recipe : turned) try_extra(recipe);
    try_extra(large);
  }

  /// Keeps a trial, unless the reference is not made for its inputs.
  bool try_extra(const Recipe& recipe) {
    std::optional<Trial> trial = attempt(recipe);
    if (!trial) return false;
    const Run& run = trial->runs.front();
    if (run.failure || !has_finite_outputs(reference().runtime(), run)) return false;
    keep(*std::move(trial), true);
    return true;
  }

  /// Has the follower run a trial that the reference passed, and keeps it if it shows something new.
  void keep(Trial trial, bool has_new_inputs = false) {
    if (follower_ != nullptr)
      trial.runs.push_back(follower_->program->run(followed(trial.runs.front().inputs)));
    bool is_new = has_new_inputs && !trial.runs.back().failure;
    for (std::size_t position = 0; position < sides_.size(); ++position) {
      const Run& run = trial.runs[position];
      Side& side = sides_[position];
      if (run.failure) {
        is_new |= failed_at_.insert(run.failure->node).second;
        continue;
      }
      for (const GraphId graph : run.finished.ids()) {
        if (!run.finished[graph] || side.finished_by[graph]) continue;
        side.finished_by[graph] = trial.recipe;
        is_new = true;
      }
    }
    if (is_new) result_.passed.push_back(std::move(trial));
  }

  [[nodiscard]] InputValues followed(const InputValues& given) const {
    InputValues inputs;
    Program& program = *follower_->program;
    for (const auto& [input, source] : follower_->sources) {
      if (!given.contains(source)) continue;
      const Type& type = program.analysis().type(input);
      const bool has_dtype = type.kind == TypeKind::tensor && type.dtype != DType::unknown;
      inputs[input] = has_dtype ? program.convert(given.at(source), type.dtype) : given.at(source);
    }
    return inputs;
  }

  /// Whether it is a subgraph that has not been run, though what holds it has.
  static bool is_missing(const Side& side, GraphId graph) {
    const GraphEntry& entry = side.program->index()[graph];
    return entry.owner && !side.finished_by[graph] && side.program->is_needed(entry.owner) &&
           (entry.parent == main_graph || side.finished_by[entry.parent]);
  }

  /// The reference's input that a side's is given; none if it is not ours to choose.
  [[nodiscard]] ValueId chosen_by_us(const Side& side, ValueId input) const {
    if (&side != &sides_.front())
      input = follower_->sources.contains(input) ? follower_->sources.at(input) : ValueId();
    if (!input || maker_.is_fed(input)) return {};
    const Index& index = reference().index();
    const bool is_required = index[input].kind == ValueKind::input && index[input].initializer == nullptr;
    return is_required || is_setting(index, input) ? input : ValueId();
  }

  [[nodiscard]] std::vector<Recipe> variations(const Side& side, const Causes& causes,
                                               const Recipe& start) const {
    std::vector<Recipe> recipes;
    std::map<double, Recipe> all_at_once;
    for (const ValueId cause : causes.inputs) {
      const ValueId input = chosen_by_us(side, cause);
      if (!input) continue;
      for (const double fill : fills_for(reference().analysis().type(input).dtype, causes.constants)) {
        recipes.emplace_back(start).fills[input] = fill;
        all_at_once.try_emplace(fill, start).first->second.fills[input] = fill;
      }
    }
    for (const auto& [fill, recipe] : all_at_once) recipes.push_back(recipe);
    if (!causes.has_sizes) return recipes;
    for (const PreferredSizes& sizes : size_choices) recipes.emplace_back(start).sizes = sizes;
    for (const double size : fills_for(DType::int64, causes.constants)) {
      if (size < 2 || size > largest_tried_size) continue;
      PreferredSizes& sizes = recipes.emplace_back(start).sizes;
      sizes.sequence = sizes.side = static_cast<std::int64_t>(size);
      if (size <= 64) recipes.emplace_back(start).sizes.batch = static_cast<std::int64_t>(size);
    }
    return recipes;
  }

  void reach(Side& side, GraphId graph) {
    const Program& program = *side.program;
    if (is_unreachable(program, graph) || !program.is_stepped_through(graph)) return;
    const Causes causes = causes_of(program, graph);
    const auto is_ours = [&](ValueId input) { return static_cast<bool>(chosen_by_us(side, input)); };
    if (!causes.inputs.empty() && std::ranges::none_of(causes.inputs, is_ours))
      side.reasons[graph] = "the inputs that were fed do not lead there";

    const Recipe start = side.finished_by[program.index()[graph].parent].value_or(base_);
    for (const Recipe& recipe : variations(side, causes, start)) {
      std::optional<Trial> trial = attempt(recipe);
      if (!trial) continue;
      const std::optional<RunFailure>& failure = trial->runs.front().failure;
      const bool has_other_fills = recipe.fills != start.fills;
      if (has_other_fills && (failure || !has_finite_outputs(reference().runtime(), trial->runs.front()))) {
        if (std::optional<Trial> better = improve(*trial)) trial = std::move(better);
      }
      if (!trial->runs.front().failure) {
        keep(*std::move(trial));
      } else if (&side == &sides_.front() &&
                 lies_in(program.index(), trial->runs.front().failure->node, graph)) {
        // Sizes that merely lead to a branch need not be those that it was written for.
        side.reasons[graph] =
            fmt::format("it fails at {}", describe(program.index()[trial->runs.front().failure->node]));
        if (!has_other_fills) continue;
        result_.failed.push_back(*std::move(trial));
        return;
      }
      if (side.finished_by[graph]) return;
    }
  }

  [[nodiscard]] std::string reason_for(const Side& side, GraphId graph) const {
    const Index& index = side.program->index();
    if (is_unreachable(*side.program, graph))
      return "its condition is the same for all inputs of these shapes";
    const std::size_t position = &side == &sides_.front() ? 0 : 1;
    for (const Trial& trial : position == 0 ? result_.failed : result_.passed) {
      const std::optional<RunFailure>& failure = trial.runs[position].failure;
      if (failure && lies_in(index, failure->node, graph))
        return fmt::format("it fails at {}", describe(index[failure->node]));
    }
    if (side.reasons.contains(graph)) return side.reasons.at(graph);
    return "none of the inputs that were tried reaches it; --feed can give one that does";
  }

  [[nodiscard]] std::vector<NotRun> list_not_run(const Side& side) const {
    const Program& program = *side.program;
    const Index& index = program.index();
    std::vector<NotRun> list;
    for (const GraphId graph : index.graphs()) {
      const NodeId owner = index[graph].owner;
      if (program.is_stepped_through(graph)) {
        if (is_missing(side, graph) && !result_.passed.empty())
          list.push_back({graph, reason_for(side, graph), is_unreachable(program, graph)});
      } else if (program.is_needed(owner) && !program.is_stepped_through(index[graph].parent) &&
                 !program.conditions(graph).empty()) {
        list.push_back({graph, "it lies within an op that is run as a whole, so it may not have been taken"});
      }
    }
    mark_dead(program, list);
    return list;
  }

  static void mark_dead(const Program& program, std::vector<NotRun>& list) {
    std::vector<GraphId> open;
    for (const NotRun& entry : list) {
      if (!entry.is_ruled_out) open.push_back(entry.graph);
    }
    for (const auto& [graph, failure] : program.dead_among(open)) {
      NotRun& entry = *std::ranges::find(list, graph, &NotRun::graph);
      (failure ? entry.always_fails : entry.is_ruled_out) = true;
      entry.reason =
          failure ? fmt::format("a run that takes it must fail, at {}", describe(program.index()[failure]))
                  : "it is reached only by runs that must fail";
    }
  }

  const InputMaker& maker_;
  const Follower* follower_;
  std::vector<Side> sides_;
  Recipe base_;
  std::set<std::tuple<InputShapes, std::int64_t, bool, bool, bool, std::map<ValueId, double>>> tried_;
  /// Of the follower.
  std::set<NodeId> failed_at_;
  Trials result_;
};

}  // namespace

Trials run_trials(Program& reference, const InputMaker& maker, const Follower* follower) {
  return TrialSearch(reference, maker, follower).search();
}

bool has_finite_outputs(Runtime& runtime, const Run& run) {
  return std::ranges::all_of(run.outputs,
                             [&](const ValuePtr& output) { return runtime.statistics(*output).is_finite(); });
}

std::vector<InputReport> report_inputs(const Program& program, const InputMaker& maker, const Trial& trial) {
  std::vector<InputReport> reports;
  for (const auto& [input, value] : trial.runs.front().inputs) {
    reports.push_back({program.index()[input].name, type_at_run_time(program, input, *value),
                       maker.describe(input, trial.recipe)});
  }
  return reports;
}

Type type_at_run_time(const Program& program, ValueId value, const RuntimeValue& held) {
  if (held.kind != TypeKind::tensor) return without_shapes(program.analysis().type(value));
  return Type::tensor(held.dtype, Dims(held.dims.begin(), held.dims.end()));
}

Diagnostic diagnose_failure(const Program& program, const RunFailure& failure) {
  const Index& index = program.index();
  return {.code = Code::run_failed,
          .at = failure.node ? at_node(index, failure.node) : Anchor(),
          .message = fmt::format("{} cannot run {}: {}", program.runtime().name(),
                                 failure.node ? describe(index[failure.node]) : "the model", failure.reason)};
}

}  // namespace graphlens
