#include "core/view/search.h"

#include <algorithm>
#include <array>
#include <ranges>

#include "core/support/parsing.h"

namespace graphlens::view {
namespace {

constexpr std::size_t no_match = 3;

class Search {
 public:
  Search(const Flow& flow, std::string_view text) : flow_(&flow), wanted_(lower_case(text)) {}

  /// How well the vertex matches, from 0 for the best.
  std::pair<std::size_t, Match> rate(VertexId id) {
    const Flow& flow = *flow_;
    std::pair<std::size_t, Match> best{no_match, {id}};
    const auto consider = [&](Name name, bool is_value) {
      if (const std::size_t rank = rank_of(name.text()); rank < best.first) {
        best = {rank, {id, is_value ? name.text() : std::string_view()}};
      }
    };
    if (!flow[id].node) {
      consider(flow.port_of(id).name, false);
      return best;
    }
    const Node& node = flow.node_of(id);
    consider(node.name, false);
    consider(node.op, false);
    for (const Name output : node.outputs) consider(output, true);
    // Constants and missing values are drawn at their readers.
    for (const auto [name, value] : std::views::zip(node.inputs, flow.reads(id))) {
      const VertexId source = flow.source_of(id, value);
      if (source && !flow[source].is_label) continue;
      consider(name, true);
      if (source && flow[source].node) consider(flow.node_of(source).name, true);
    }
    return best;
  }

 private:
  std::size_t rank_of(std::string_view name) {
    lowered_ = name;
    std::ranges::transform(lowered_, lowered_.begin(), lower_letter);
    const std::size_t at = lowered_.find(wanted_);
    if (at == std::string::npos) return no_match;
    return lowered_.size() == wanted_.size() ? 0 : at == 0 ? 1 : 2;
  }

  const Flow* flow_;
  std::string wanted_;
  std::string lowered_;
};

}  // namespace

Matches search(const Flow& flow, std::string_view text, std::size_t limit) {
  Matches matches;
  if (text.empty()) return matches;
  Search searcher(flow, text);
  std::array<std::vector<Match>, no_match> by_rank;
  for (const VertexId id : flow.vertices()) {
    if (flow[id].is_label) continue;
    const auto [rank, match] = searcher.rate(id);
    if (rank == no_match) continue;
    ++matches.total;
    if (by_rank.at(rank).size() < limit) by_rank.at(rank).push_back(match);
  }
  matches.best.append_range(by_rank | std::views::join | std::views::take(limit));
  return matches;
}

}  // namespace graphlens::view
