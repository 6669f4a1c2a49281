#include "core/passes/working_model.h"

#include <fmt/format.h>

#include <algorithm>
#include <string>
#include <unordered_set>
#include <utility>

namespace graphlens {
namespace {

/// Exporters give one name to sizes that differ, and runtimes let them. So each open size gets its own.
std::vector<InputShape> with_distinct_symbols(const Graph& graph) {
  std::unordered_set<std::uint32_t> seen;
  std::unordered_set<std::string> symbols;
  std::vector<InputShape> shapes;
  for (const Declaration* input : graph.inputs) {
    const Type type = type_of(input->type);
    if (!type.is_tensor() || !type.shape || !seen.insert(input->name.id()).second) continue;
    Dims dims = *type.shape;
    for (std::size_t axis = 0; axis < dims.size(); ++axis) {
      const bool is_first_use = dims[axis].is_symbolic() && symbols.insert(format_as(dims[axis])).second;
      if (dims[axis].is_number() || is_first_use) continue;
      std::string symbol = fmt::format("{}[{}]", input->name, axis);
      while (!symbols.insert(format_as(Dim::symbol(symbol))).second) symbol += '_';
      dims[axis] = Dim::symbol(symbol);
    }
    if (dims != *type.shape) shapes.push_back({std::string(input->name.text()), std::move(dims)});
  }
  return shapes;
}

/// Whether the stated types of a sequence's elements, or of a subgraph's inputs, may have been believed.
/// `Analysis::uses_declared_types` does not tell of those.
bool has_nested_types(const Analysis& analysis) {
  return analysis.index().graphs().size() > 1 ||
         std::ranges::any_of(analysis.index()[main_graph].inputs,
                             [&](ValueId input) { return analysis.type(input).element != nullptr; });
}

AnalysisOptions without_assumptions(AnalysisOptions options, const Model& model) {
  options.input_shapes = with_distinct_symbols(model.main);
  options.dims.clear();
  options.use_declarations = false;
  options.allows_assumptions = false;
  return options;
}

}  // namespace

WorkingModel::WorkingModel(AnalysisPtr checked, Task task)
    : model_(checked->shared_model()), checked_(std::move(checked)), task_{.stop = std::move(task.stop)} {}

const AnalysisPtr& WorkingModel::checked() {
  if (!is_current(checked_)) {
    checked_ = std::make_shared<const Analysis>(model_, checked_->options(), checked_.get(), task_);
  }
  return checked_;
}

const AnalysisPtr& WorkingModel::proven() {
  if (is_current(proven_)) return proven_;
  AnalysisOptions options = without_assumptions(checked_->options(), *model_);
  if (is_current(checked_) && !checked_->uses_declared_types() && !has_nested_types(*checked_) &&
      options.input_shapes == checked_->given_shapes()) {
    return proven_ = checked_;
  }
  const Analysis* previous = proven_ ? proven_.get() : checked_.get();
  proven_ = std::make_shared<const Analysis>(model_, std::move(options), previous, task_);
  return proven_;
}

const AnalysisPtr& WorkingModel::structure() {
  // A pass that has asked for facts will ask again.
  const bool wants_facts = proven_ && proven_ != checked_;
  return wants_facts && !is_current(checked_) ? proven() : checked();
}

void WorkingModel::advance(ModelPtr model) { model_ = std::move(model); }

bool WorkingModel::is_current(const AnalysisPtr& analysis) const {
  return analysis && analysis->shared_model() == model_;
}

}  // namespace graphlens
