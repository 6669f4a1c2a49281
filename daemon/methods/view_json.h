#pragma once

#include <map>
#include <vector>

#include "daemon/methods/view_scene.h"
#include "protocol/json.h"

namespace graphlens {

/// The result of `model/view`, but for its revision. Its lists of faults and changes are cut at `longest`.
Json picture_json(const RequestedScene& scene, const view::Picture& picture, std::size_t longest);

/// The first few, errors first.
Json faults_json(const view::Flow& flow, std::span<const Diagnostic> diagnostics, std::size_t longest);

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

  [[nodiscard]] Json fault_json(const Diagnostic& fault) const;
  [[nodiscard]] Json callee_faults(NodeId call) const;

  const view::Flow* flow_;
  std::map<view::VertexId, std::vector<const Diagnostic*>> faults_;
  std::map<view::VertexId, std::vector<Detail>> changes_;
};

}  // namespace graphlens
