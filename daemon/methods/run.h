#pragma once

#include "core/analysis/analysis.h"
#include "core/run/ranges.h"
#include "protocol/json.h"

// Running a model for other methods, under the request's feeds, runtime and tolerances.
namespace graphlens {

class Params;
class Request;

/// If the request says `verify`, compares `changed` with the request's model, and adds "verification" to
/// `result`. False if they do not agree; `result` then says that nothing was written.
/// A change that `was_calibrated` on runs of the model is compared unasked, and is then refused only if an
/// output differs.
bool passes_verification(Request& request, const Analysis& changed, Json& result,
                         bool was_calibrated = false);

/// The result of `model/compare`.
Json compare_by_running(const Request& request, const Analysis& before, const Analysis& after);

ValueRanges measure_ranges(const Params& params, const Analysis& analysis, const Task& task);

}  // namespace graphlens
