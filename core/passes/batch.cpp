#include "core/passes/batch.h"

#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include "core/analysis/batch_axis.h"
#include "core/analysis/input_shape.h"
#include "core/analysis/size_report.h"
#include "core/analysis/sizes.h"
#include "core/passes/registry.h"

namespace graphlens {
namespace {

/// One axis of an input, as it is declared and as it is to be.
struct GivenAxis {
  InputAxisPlace place;
  Dim declared;
  Dim given;
};

/// Those of all inputs. An input that is given no shape keeps its own.
std::vector<GivenAxis> given_axes(const Index& index, std::span<const InputShape> shapes) {
  IdVector<ValueId, const Dims*> given(index.values().size());
  for (const InputShape& shape : shapes) given[require_input(index, shape.name)] = &shape.dims;
  std::vector<GivenAxis> axes;
  for (const ValueId input : index[main_graph].inputs) {
    const Shape declared = stated_input_type(index, input).shape;
    if (!declared || index[input].initializer != nullptr) continue;
    const Dims& dims = given[input] != nullptr ? *given[input] : *declared;
    for (std::size_t axis = 0; dims.size() == declared->size() && axis < dims.size(); ++axis)
      axes.push_back({{input, axis}, (*declared)[axis], dims[axis]});
  }
  return axes;
}

/// It ignores the stated shapes of computed values, and the request's sizes.
AnalysisPtr analysis_at(const Analysis& base, ModelPtr model, std::vector<InputShape> shapes,
                        const Task& task) {
  AnalysisOptions options = base.options();
  options.input_shapes = std::move(shapes);
  options.dims.clear();
  options.use_declarations = false;
  return std::make_shared<const Analysis>(std::move(model), std::move(options), &base, task);
}

bool is_same_axis(const InputAxisPlace& a, const InputAxisPlace& b) {
  return a.input == b.input && a.axis == b.axis;
}

/// The axis that becomes the batch, with the number that it was traced at as `declared`.
std::optional<GivenAxis> find_batch(Rewriter& rewriter, std::span<const InputShape> shapes,
                                    std::vector<GivenAxis> axes) {
  // A request that only fixes other sizes leaves alone a batch that is declared free.
  const bool fixes_sizes = std::ranges::any_of(
      axes, [](const GivenAxis& axis) { return axis.given.is_number() && !axis.declared.is_number(); });
  std::ranges::stable_partition(axes,
                                [](const GivenAxis& axis) { return names_batch(format_as(axis.given)); });
  AnalysisPtr as_declared;
  for (GivenAxis& axis : axes) {
    if (!axis.given.is_known() || axis.given.is(0) || axis.declared.is(0) ||
        !is_batch(format_as(axis.given), axis.place.axis))
      continue;
    if (axis.declared.is_number() && axis.declared != axis.given) return axis;
    const auto is_given = [&](const InputShape& shape) {
      return find_input(rewriter.index(), shape.name) == axis.place.input;
    };
    if (axis.declared.is_number() || fixes_sizes || std::ranges::none_of(shapes, is_given)) continue;
    if (!as_declared)
      as_declared = analysis_at(rewriter.checked(), rewriter.checked().shared_model(), {}, rewriter.task());
    const std::vector<SizeSymbol>& symbols = as_declared->sizes().symbols();
    const auto symbol = std::ranges::find_if(symbols, [&](const SizeSymbol& each) {
      return std::ranges::any_of(each.places,
                                 [&](const auto& place) { return is_same_axis(place, axis.place); });
    });
    const auto traced = symbol != symbols.end()
                            ? traced_size(*as_declared, static_cast<std::size_t>(symbol - symbols.begin()))
                            : std::nullopt;
    if (traced) return GivenAxis{axis.place, *traced, axis.given};
  }
  return std::nullopt;
}

/// Nothing if a number changes in a way that no batch does.
std::optional<BatchChange> change_of(const Index& index, const GivenAxis& batch,
                                     std::span<const GivenAxis> axes) {
  BatchChange change{.traced = batch.declared.number(), .wanted = batch.given};
  const Dim own = stated_input_type(index, batch.place.input).shape->at(batch.place.axis);
  for (const GivenAxis& axis : axes) {
    const bool shares_symbol = own.is_symbolic() && axis.declared == own;
    if (!shares_symbol && axis.given != batch.given) continue;
    if (batch.given.is_number() && axis.declared != batch.declared) continue;
    const Name input = index[axis.place.input].name;
    if (conflict(axis.declared, batch.declared)) {
      throw Refusal(
          fmt::format("{} cannot be both axis {} of '{}', which is {}, and axis {} of '{}', which is {}",
                      batch.given, batch.place.axis, index[batch.place.input].name, batch.declared,
                      axis.place.axis, input, axis.declared));
    }
    if (std::ranges::contains(change.places, axis.place.input, &InputAxisPlace::input)) {
      if (batch.given.is_number()) return std::nullopt;
      throw Refusal(fmt::format("the batch cannot lie on two axes of '{}'", input));
    }
    change.places.push_back(axis.place);
  }
  return change;
}

void require_no_condition_on(const Analysis& analysis, std::span<const Dim> symbols, bool allows_limits) {
  std::vector<SizeCondition> conditions = size_conditions(analysis);
  if (allows_limits) {
    std::erase_if(conditions, [](const SizeCondition& condition) {
      return !condition.fixes_size || condition.graph != main_graph;
    });
  }
  conditions.append_range(mixed_rows(analysis));
  const auto is_asked = [&](std::size_t symbol) {
    return std::ranges::contains(symbols, Dim::symbol(analysis.sizes().symbols()[symbol].written));
  };
  for (const SizeCondition& condition : conditions) {
    if (std::ranges::any_of(condition.symbols, is_asked))
      throw Refusal(fmt::format("{}: {}", condition.words, condition.explanation.reason), condition.node);
  }
}

/// Makes the change on a copy, and has the analysis judge it.
void try_change(const Rewriter& rewriter, const ResizeBackend& backend, const AnalysisPtr& traced,
                const BatchChange& change) {
  WorkingModel copy(traced, rewriter.task());
  Rewriter trial(copy, rewriter.backend());
  backend.change_batch(trial, *traced, change);
  Origins origins(traced->index());
  const AnalysisPtr result = analysis_at(*traced, trial.finish(origins), {}, rewriter.task());
  const auto origin_of = [&](NodeId node) { return origins.first_of(result->index()[node]); };
  try {
    const auto is_error = [](const Diagnostic& fault) {
      return fault.severity == Severity::error && fault.at.node && fault.quirk.empty();
    };
    for (const Diagnostic& fault : result->diagnostics()) {
      const auto is_same = [&](const Diagnostic& old) {
        return is_error(old) && old.at.node == origin_of(fault.at.node);
      };
      if (is_error(fault) && std::ranges::none_of(traced->diagnostics(), is_same))
        throw Refusal(fault.message, fault.at.node);
    }
    require_no_condition_on(*result, {&change.wanted, 1}, /*allows_limits=*/false);
  } catch (const Refusal& refusal) {
    throw Refusal(fmt::format("with its constants rewritten, {}", refusal.what()), origin_of(refusal.node));
  }
}

/// Inlines functions, takes decided branches or folds constants, whichever applies first, so that the batch
/// can be followed further. Returns whether one did.
bool simplify_one_step(Rewriter& rewriter, const Analysis& traced, const BatchChange& change) {
  const auto run = [&](std::string_view name) {
    const Pass& pass = find_pass(rewriter.backend(), name);
    pass.run(rewriter, call_of(pass, {}).options);
    return rewriter.places() > 0;
  };
  if (run("inline-functions")) return true;
  rewriter.backend().take_decided_branches(rewriter);
  if (rewriter.places() > 0) return true;
  // The rows of a constant can be compared. But an output that tells the batch size would be folded too.
  const auto tells_sizes = [&](ValueId output) { return traced.fact(output).elements.has_value(); };
  return change.traced > 1 && std::ranges::none_of(traced.index()[main_graph].outputs, tells_sizes) &&
         run("fold-constants");
}

}  // namespace

std::vector<InputShape> with_declared_batch(Rewriter& rewriter, std::vector<InputShape> shapes) {
  const Index& index = rewriter.index();
  const std::vector<GivenAxis> axes = given_axes(index, shapes);
  const auto batch = find_batch(rewriter, shapes, axes);
  const auto change = batch ? change_of(index, *batch, axes) : std::nullopt;
  if (!change) return shapes;
  for (InputShape& shape : shapes) {
    const ValueId input = require_input(index, shape.name);
    const auto place = std::ranges::find(change->places, input, &InputAxisPlace::input);
    if (place != change->places.end())
      shape.dims[place->axis] = stated_input_type(index, input).shape->at(place->axis);
  }
  return shapes;
}

void change_batch(Rewriter& rewriter, std::span<const InputShape> shapes) {
  const auto* backend = dynamic_cast<const ResizeBackend*>(&rewriter.backend());
  if (backend == nullptr) return;
  const Index& index = rewriter.index();
  const std::vector<GivenAxis> axes = given_axes(index, shapes);
  const auto batch = find_batch(rewriter, shapes, axes);
  const auto change = batch ? change_of(index, *batch, axes) : std::nullopt;
  if (!change) return;

  std::vector<InputShape> traced_shapes;
  for (const auto [input, axis] : change->places) {
    traced_shapes.push_back({std::string(index[input].name.text()), *stated_input_type(index, input).shape});
    traced_shapes.back().dims[axis] = change->traced;
  }
  const Analysis& checked = rewriter.checked();
  const AnalysisPtr traced =
      analysis_at(checked, checked.shared_model(), std::move(traced_shapes), rewriter.task());
  try {
    try_change(rewriter, *backend, traced, *change);
  } catch (const Refusal& refusal) {
    // A first axis that goes from one number to another may well be no batch, unless it was 1.
    const bool is_surely_batch = change->wanted.is_symbolic() ||
                                 (change->traced == 1 && traced->type(batch->place.input).shape->size() > 1);
    if (!is_surely_batch || simplify_one_step(rewriter, *traced, *change)) return;
    const auto fault = std::ranges::find_if(traced->diagnostics(), [&](const Diagnostic& each) {
      return each.severity == Severity::error && refusal.node && each.at.node == refusal.node;
    });
    if (fault != traced->diagnostics().end())
      throw Refusal(fmt::format("even at a batch of {}, {}", change->traced, fault->message), refusal.node);
    throw Refusal(
        fmt::format("the batch cannot go from {} to {}: {}", change->traced, change->wanted, refusal.what()),
        refusal.node);
  }
  backend->change_batch(rewriter, *traced, *change);
}

void require_free(Rewriter& rewriter, const std::vector<InputShape>& shapes, std::span<const Dim> symbols) {
  if (symbols.empty()) return;
  const Analysis& checked = rewriter.checked();
  require_no_condition_on(*analysis_at(checked, checked.shared_model(), shapes, rewriter.task()), symbols,
                          /*allows_limits=*/true);
}

}  // namespace graphlens
