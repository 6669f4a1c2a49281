#pragma once

#include <span>

#include "core/io/writer.h"
#include "core/passes/backend.h"
#include "daemon/rpc/request.h"

// What the methods that change a model share.
namespace graphlens {

/// Throws if models of its format cannot be changed, or if only part of it could be read.
const Backend& backend_for(const Model& model);

/// From `output` and `force`. Throws at once if the file is taken, before any work is done.
WriteRequest write_request_of(Request& request);

/// Where a request wants its model.
class Output {
 public:
  /// As `write_request_of`, with `externalData`.
  explicit Output(Request& request);

  /// Returns {"output", "files": [{"path", "bytes"}], "removedFiles", "notes"}.
  [[nodiscard]] Json write(const Model& model) const;

 private:
  Request* request_;
  WriteRequest target_;
};

/// The analysis as it would be had neither the request nor the configuration given input shapes.
AnalysisPtr with_stated_shapes(const AnalysisPtr& analysis, const Task& task);

std::size_t count_errors(std::span<const Diagnostic> diagnostics);

}  // namespace graphlens
