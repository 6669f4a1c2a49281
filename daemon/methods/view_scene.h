#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "core/view/compose.h"
#include "protocol/json.h"

namespace graphlens {

class Request;
struct HeatMap;

/// What a request asks to see: its model or, with `passes`, `oldPath` or `previous`, a comparison.
class RequestedScene {
 public:
  enum class Colours : std::uint8_t { none, as_asked };

  /// Only a picture needs the heat map that `cost` or `referencePath` asks for.
  explicit RequestedScene(Request& request, Colours colours = Colours::none);
  RequestedScene(const RequestedScene&) = delete;
  RequestedScene& operator=(const RequestedScene&) = delete;

  [[nodiscard]] const view::Flow& flow() const { return flow_; }

  /// Null if there is none.
  [[nodiscard]] const HeatMap* heat_map() const { return heat_map_.get(); }
  /// In a preview, as its "skipped"; otherwise empty.
  [[nodiscard]] Json skipped() const;
  /// Names the present save of the file, for a later request's `since`.
  [[nodiscard]] std::string save() const;

  /// What the parameter names; none if it is absent. Throws the no-match error.
  [[nodiscard]] view::VertexId vertex_named(std::string_view field) const;
  /// From the parameters of `model/view`.
  [[nodiscard]] view::PictureOptions options(std::size_t usual_budget) const;
  /// With nothing in its texts that cannot be shown.
  [[nodiscard]] view::Picture picture(const view::PictureOptions& options) const;

  struct Comparison;

 private:
  [[nodiscard]] view::Scene scene() const;
  void follow(const std::string& since, view::PictureOptions& options) const;

  Request* request_;
  std::shared_ptr<const Comparison> comparison_;
  AnalysisPtr analysis_;
  std::vector<Diagnostic> diagnostics_;
  std::shared_ptr<const HeatMap> heat_map_;
  view::Flow flow_;
};

}  // namespace graphlens
