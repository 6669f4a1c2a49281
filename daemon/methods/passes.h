#pragma once

#include "core/analysis/analysis.h"
#include "core/io/file.h"
#include "daemon/rpc/method.h"

namespace graphlens {

class Params;

struct BeforeAndAfter {
  AnalysisPtr before;
  AnalysisPtr after;
};

/// Runs the request's `passes`. A path among their options is taken from `folder`, or else from the model's.
/// `skipped` gets the first few of a preview's "skipped", refusals first.
BeforeAndAfter run_requested_passes(const Params& params, const AnalysisPtr& analysis, const Task& task,
                                    Json* skipped = nullptr);

/// The files that the options of those passes name, as they are now.
std::vector<std::optional<FileStamp>> stamps_of_pass_files(const Params& params, const Analysis& analysis);

Json list_passes(Request& request);
Json preview_passes(Request& request);
Json apply_passes(Request& request);

}  // namespace graphlens
