#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "core/view/compose.h"

namespace graphlens {

class Request;

/// What a request asks to see: its model or, with `passes`, `oldPath` or `previous`, a comparison.
class RequestedScene {
 public:
  explicit RequestedScene(Request& request);
  RequestedScene(const RequestedScene&) = delete;
  RequestedScene& operator=(const RequestedScene&) = delete;

  [[nodiscard]] const view::Flow& flow() const { return flow_; }

  /// What the parameter names; none if it is absent. Throws the no-match error.
  [[nodiscard]] view::VertexId vertex_named(std::string_view field) const;
  /// From the parameters of `model/view`.
  [[nodiscard]] view::PictureOptions options(std::size_t usual_budget) const;
  /// With nothing in its texts that cannot be shown.
  [[nodiscard]] view::Picture picture(const view::PictureOptions& options) const;

  struct Comparison;

 private:
  [[nodiscard]] view::Scene scene() const;

  Request* request_;
  std::shared_ptr<const Comparison> comparison_;
  AnalysisPtr analysis_;
  std::vector<Diagnostic> diagnostics_;
  view::Flow flow_;
};

}  // namespace graphlens
