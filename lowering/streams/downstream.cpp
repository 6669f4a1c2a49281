#include "lowering/streams/downstream.h"

#include <algorithm>
#include <cstdint>
#include <limits>

#include "core/support/components.h"

namespace graphlens::lowering {
namespace {

/// A walk for each set would take quadratic time. So each loop is drawn together into one step, and one sweep
/// over the steps between the sets' members serves as many sets as a word has bits.
class DownstreamSweep {
 public:
  static constexpr std::size_t width = std::numeric_limits<std::uint64_t>::digits;

  DownstreamSweep(const Index& index, GraphId graph) : index_(&index), nodes_(index[graph].nodes), step_of_(nodes_.size()) {
    Dependencies edges;
    for (const NodeId node : nodes_) {
      edges.add_vertex();
      index.for_each_dependency(node, [&](NodeId before) { edges.add_edge(nodes_.position_of(before)); });
    }
    for_each_component(edges, [&](std::span<const std::uint32_t> members, bool /*is_cycle*/) {
      for (const std::uint32_t member : members) step_of_[member] = static_cast<std::uint32_t>(steps_.size());
      steps_.add_vertex();
      for (const std::uint32_t member : members) {
        for (const std::uint32_t before : edges.of(member)) steps_.add_edge(step_of_[before]);
      }
    });
  }

  void run(std::span<const std::vector<NodeId>> sets, std::vector<Recurrence>& found) const {
    std::uint32_t first = std::numeric_limits<std::uint32_t>::max();
    std::uint32_t last = 0;
    for (const std::vector<NodeId>& set : sets) {
      for (const NodeId member : set) {
        first = std::min(first, step_of(member));
        last = std::max(last, step_of(member));
      }
    }
    std::vector<std::uint64_t> holds(last - first + 1);
    for (std::size_t bit = 0; bit < sets.size(); ++bit) {
      for (const NodeId member : sets[bit]) holds[step_of(member) - first] |= std::uint64_t{1} << bit;
    }
    std::vector<std::uint64_t> follows(holds.size());
    for (std::uint32_t step = first; step <= last; ++step) {
      for (const std::uint32_t before : steps_.of(step)) {
        if (before >= first) follows[step - first] |= follows[before - first] | holds[before - first];
      }
    }
    for (std::size_t bit = 0; bit < sets.size(); ++bit) {
      for (const NodeId member : sets[bit]) {
        index_->for_each_dependency(member, [&](NodeId before) {
          if (step_of(before) >= first && ((follows[step_of(before) - first] >> bit) & 1U) != 0)
            found.push_back({member, before});
        });
      }
    }
  }

 private:
  [[nodiscard]] std::uint32_t step_of(NodeId node) const { return step_of_[nodes_.position_of(node)]; }

  const Index* index_;
  IdRange<NodeId> nodes_;
  std::vector<std::uint32_t> step_of_;
  /// Each after those that it depends on; a loop also depends on itself.
  Dependencies steps_;
};

}  // namespace

std::vector<Recurrence> find_recurrences(const Index& index, GraphId graph, std::span<const std::vector<NodeId>> sets) {
  const DownstreamSweep sweep(index, graph);
  std::vector<Recurrence> found;
  for (std::size_t done = 0; done < sets.size(); done += DownstreamSweep::width)
    sweep.run(sets.subspan(done, std::min(DownstreamSweep::width, sets.size() - done)), found);
  std::ranges::sort(found);
  return found;
}

}  // namespace graphlens::lowering
