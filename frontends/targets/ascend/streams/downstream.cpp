#include "frontends/targets/ascend/streams/downstream.h"

#include <algorithm>
#include <cstdint>
#include <limits>

namespace graphlens::ascend {
namespace {

/// Computes reachability for 64 sets in one pass over the nodes, with a bit for each set. A search for each
/// set would take quadratic time.
class DownstreamSweep {
 public:
  static constexpr std::size_t width = std::numeric_limits<std::uint64_t>::digits;

  DownstreamSweep(const Index& index, GraphId graph, std::span<const NodeId> order)
      : index_(&index), nodes_(index[graph].nodes), order_(order), step_of_(nodes_.size()) {
    for (std::uint32_t step = 0; step < order.size(); ++step)
      step_of_[nodes_.position_of(order[step])] = step;
  }

  void run(std::span<const std::vector<NodeId>> sets, std::vector<DownstreamEdge>& found) const {
    std::uint32_t first = std::numeric_limits<std::uint32_t>::max();
    std::uint32_t last = 0;
    for (const std::vector<NodeId>& set : sets) {
      for (const NodeId member : set) {
        first = std::min(first, step_of(member));
        last = std::max(last, step_of(member));
      }
    }
    std::vector<std::uint64_t> member_of(last - first + 1);
    for (std::size_t bit = 0; bit < sets.size(); ++bit) {
      for (const NodeId member : sets[bit]) member_of[step_of(member) - first] |= std::uint64_t{1} << bit;
    }
    std::vector<std::uint64_t> downstream_of(member_of.size());
    const auto for_each_earlier = [&](NodeId node, auto visit) {
      index_->for_each_dependency(node, [&](NodeId before) {
        const bool is_swept = step_of(before) >= first && step_of(before) < step_of(node);
        if (is_swept && index_->role(before) != NodeRole::back_edge) visit(before, step_of(before) - first);
      });
    };
    for (std::uint32_t step = first; step <= last; ++step) {
      for_each_earlier(order_[step], [&](NodeId /*before*/, std::uint32_t at) {
        downstream_of[step - first] |= downstream_of[at] | member_of[at];
      });
    }
    for (std::size_t bit = 0; bit < sets.size(); ++bit) {
      for (const NodeId member : sets[bit]) {
        for_each_earlier(member, [&](NodeId before, std::uint32_t at) {
          if (((downstream_of[at] >> bit) & 1U) != 0) found.push_back({member, before});
        });
      }
    }
  }

 private:
  [[nodiscard]] std::uint32_t step_of(NodeId node) const { return step_of_[nodes_.position_of(node)]; }

  const Index* index_;
  IdRange<NodeId> nodes_;
  std::span<const NodeId> order_;
  std::vector<std::uint32_t> step_of_;
};

}  // namespace

std::vector<DownstreamEdge> find_downstream_edges(const Index& index, GraphId graph,
                                                  std::span<const NodeId> order,
                                                  std::span<const std::vector<NodeId>> sets) {
  const DownstreamSweep sweep(index, graph, order);
  std::vector<DownstreamEdge> found;
  for (std::size_t done = 0; done < sets.size(); done += DownstreamSweep::width)
    sweep.run(sets.subspan(done, std::min(DownstreamSweep::width, sets.size() - done)), found);
  std::ranges::sort(found);
  return found;
}

}  // namespace graphlens::ascend
