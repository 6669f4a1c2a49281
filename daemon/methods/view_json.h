#pragma once

#include <map>
#include <vector>

#include "core/view/flow.h"
#include "protocol/json.h"

namespace graphlens {

/// The result of `model/view`, but for its revision.
Json picture_json(const view::Flow& flow, const view::Picture& picture);

/// {"id", "title", "name"}: how a list gives a vertex.
Json vertex_brief_json(const view::Flow& flow, view::VertexId vertex);

/// Gives results of `model/viewNode`.
class VertexDescriber {
 public:
  explicit VertexDescriber(const view::Flow& flow);

  [[nodiscard]] Json describe(view::VertexId vertex) const;

 private:
  [[nodiscard]] Json entity_of(view::VertexId vertex) const;
  [[nodiscard]] Json readers_of(view::VertexId vertex, ValueId value) const;

  const view::Flow* flow_;
  std::map<view::VertexId, std::vector<const Diagnostic*>> faults_;
  std::map<NodeId, const NodeChange*> changes_;
};

}  // namespace graphlens
