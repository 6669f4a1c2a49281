#pragma once

#include <memory>
#include <nlohmann/json.hpp>

#include "core/analysis/analysis.h"
#include "core/view/heat.h"
#include "protocol/json.h"

namespace graphlens {

class Request;

struct HeatMap {
  view::Heat heat;
  /// The nodes to list, the most telling first.
  std::vector<NodeId> hottest;
  /// The fields of a picture's "heat" that only this measure has.
  Json report = Json::object();
};

/// What the request's `cost` or `referencePath` asks of the analysis; null if it has neither.
std::shared_ptr<const HeatMap> heat_map_for(Request& request, const AnalysisPtr& analysis);

}  // namespace graphlens
