#pragma once

#include <vector>

#include "core/analysis/analysis.h"
#include "core/passes/backend.h"

namespace graphlens {

/// Values of the main graph.
struct Cut {
  /// The model's own inputs are added to these, as far as the outputs need them.
  std::vector<ValueId> inputs;
  std::vector<ValueId> outputs;
};

/// The part of the model that computes the outputs from the inputs. Throws `Refusal` if the type of one is
/// not known.
ModelPtr extract(const AnalysisPtr& analysis, const Backend& backend, const Cut& cut);

}  // namespace graphlens
