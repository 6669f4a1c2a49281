#pragma once

#include <functional>
#include <span>
#include <vector>

#include "core/passes/backend.h"
#include "core/passes/working_model.h"
#include "core/retarget/equivalent.h"
#include "core/retarget/retarget.h"

namespace graphlens {

/// What is held against a model, apart from its own errors.
using Judge = std::function<std::vector<Complaint>(WorkingModel&)>;

/// Tries the equivalents, in their order, on each node that the judge complains of. The nodes that one brings
/// in are rewritten in turn, a few levels deep. It is kept only if then a complaint has gone, and no other,
/// nor any error, has come anywhere in the model. So a refusal is never traded for a wrong result.
Retargeted cure_nodes(const AnalysisPtr& model, const Backend& backend,
                      std::span<const Equivalent> equivalents, const Judge& judge, const Task& task);

}  // namespace graphlens
