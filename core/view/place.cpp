#include "core/view/place.h"

#include <ranges>
#include <unordered_map>

#include "core/view/ordering.h"
#include "core/view/succession.h"

namespace graphlens::view {
namespace {

/// Leads from the vertices of an earlier save to those that are drawn for them now.
class VertexFollower {
 public:
  VertexFollower(const Flow& earlier, const ModelDiff& diff, const Flow& now)
      : earlier_(&earlier), now_(&now), succession_{&earlier.index(), &now.scene().file().index(), &diff} {
    for (const NodeId node : diff.added) {
      if (const Name name = (*succession_.after)[node].name; !name.empty()) added_.emplace(name.text(), node);
    }
  }

  [[nodiscard]] VertexId follow(VertexId id) const {
    const VertexId next = (*earlier_)[id].node ? follow_node(id) : follow_port((*earlier_)[id]);
    return next && !(*now_)[next].is_label ? next : VertexId();
  }

  /// From the middle, since a group's ends may have gone to its neighbours.
  [[nodiscard]] VertexId follow_any(std::span<const VertexId> members) const {
    for (std::size_t step = 0; step < members.size(); ++step) {
      if (const VertexId next = follow(members[(members.size() / 2 + step) % members.size()])) return next;
    }
    return {};
  }

 private:
  /// To a diff, a node with another op is a new one. To the user, one of the same name is in its place.
  [[nodiscard]] VertexId follow_node(VertexId id) const {
    if (const NodeId node = succession_.diff->successors[(*earlier_)[id].node])
      return now_->vertex_in_file(node);
    const auto same_name = added_.find(earlier_->node_of(id).name.text());
    return same_name != added_.end() ? now_->vertex_in_file(same_name->second) : VertexId();
  }

  [[nodiscard]] VertexId follow_port(const Vertex& port) const {
    const GraphId graph = succession_.of(port.graph);
    const auto position =
        graph ? succession_.of_port(port.kind, port.graph, port.position, graph) : std::nullopt;
    return position ? now_->port_in_file(port.kind, graph, *position) : VertexId();
  }

  const Flow* earlier_;
  const Flow* now_;
  Succession succession_;
  std::unordered_map<std::string_view, NodeId> added_;
};

}  // namespace

Place follow_place(const Flow& earlier, const PictureOptions& options, const ModelDiff& diff,
                   const Flow& now) {
  const Dependencies dependencies = dependencies_of(earlier);
  const Neighbourhood near = neighbourhood_for(dependencies, options);
  GroupTree groups(earlier, dependencies, near.vertices);
  Folding folding(earlier, groups, options.around ? earlier[options.around].graph : options.graph,
                  options.limit);
  if (options.open) folding.open_all(*options.open);

  const VertexFollower follower(earlier, diff, now);
  Place place;
  for (const VertexId vertex : near.vertices) {
    if (!place.centre) place.centre = follower.follow(vertex);
  }
  for (const BoxId box : folding.entries().ids()) {
    const Folding::Entry& entry = folding.entries()[box];
    const auto members = groups.members(entry.item);
    place.landmarks.push_back(
        {entry.id, entry.item.kind, entry.is_open, members.size(), follower.follow_any(members)});
  }
  return place;
}

}  // namespace graphlens::view
