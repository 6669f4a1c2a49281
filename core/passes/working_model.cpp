#include "core/passes/working_model.h"

#include <utility>

namespace graphlens {

AnalysisOptions without_assumptions(AnalysisOptions options) {
  options.input_shapes.clear();
  options.use_declarations = false;
  options.use_input_defaults = false;
  return options;
}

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
  const Analysis* previous = proven_ ? proven_.get() : checked_.get();
  proven_ =
      std::make_shared<const Analysis>(model_, without_assumptions(checked_->options()), previous, task_);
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
