#pragma once

#include "core/analysis/analysis.h"

namespace graphlens {

/// The model that passes work on, from one rewrite to the next. Each of its analyses is made when first asked
/// for, from the one before. They all have the same ids.
class WorkingModel {
 public:
  explicit WorkingModel(AnalysisPtr checked, Task task = {});

  /// Under the request's options: what the user is shown.
  const AnalysisPtr& checked();
  /// What holds of every run: it trusts no stated type of a computed value, no input's default, and no shape
  /// that only the request gave. Nor does it take two sizes of inputs for equal because they share a symbol.
  const AnalysisPtr& proven();
  /// The cheaper of the two, for edges and schemas.
  const AnalysisPtr& structure();

  /// Goes on to a fork of the present model.
  void advance(ModelPtr model);

  [[nodiscard]] const Task& task() const { return task_; }

 private:
  [[nodiscard]] bool is_current(const AnalysisPtr& analysis) const;

  ModelPtr model_;
  AnalysisPtr checked_;
  AnalysisPtr proven_;
  Task task_;
};

}  // namespace graphlens
