// Pairs spread from those already made, along edges and best first, so that what is certain is settled before
// anything near an edit is decided. Only when nothing spreads any more is a pair guessed.
#include <algorithm>
#include <queue>
#include <ranges>

#include "core/diff/fingerprints.h"
#include "core/diff/keys.h"
#include "core/diff/node_pairs.h"
#include "core/support/hash.h"

namespace graphlens::diff {
namespace {

/// Larger groups are paired by key, and not each against each.
constexpr std::size_t largest_scored_group = 16;
/// How many added or removed nodes in a row are looked past.
constexpr int longest_gap = 3;
constexpr int most_sweeps = 3;

// A level of surroundings that agrees scores 1.
constexpr int shared_input_score = 4;
constexpr int shared_reader_score = 2;
constexpr int label_score = 3;
constexpr int content_score = 3;
constexpr int trusted_name_score = 4;
constexpr int broken_edge_score = -1;
constexpr int crossed_edge_score = -3;
/// For a producer that has other readers than before: its reader may have been rewired to a lookalike.
constexpr int lookalike_score = -6;
/// For a pair whose like is nowhere else: it goes first, or pairs would spread past it by residual edges.
constexpr int unique_score = 12;
constexpr int impossible = -1000;

using Group = std::vector<NodeId>;

struct Offer {
  /// False if another pair would do just as well.
  bool is_unrivalled = true;
  int score = 0;
  int equal_names = 0;
  NodeId before;
  NodeId after;
  /// The part of `score` that comes of how the pair was found.
  int bias = 0;

  /// Among equals, the first in the file wins.
  bool operator<(const Offer& other) const {
    return std::tuple(is_unrivalled, score, equal_names, other.before, other.after) <
           std::tuple(other.is_unrivalled, other.score, other.equal_names, before, after);
  }
};

enum class Direction : std::uint8_t { up, down };

/// What nodes must have in common to be guessed a pair, from the best reason to the weakest.
enum class Likeness : std::uint8_t { whole, output_name, node_name, below, above, label };

/// The best score in a row or column, and whether it stands alone.
struct Best {
  int score = impossible;
  bool is_alone = false;

  void consider(int other) {
    if (other >= score) is_alone = other > score;
    score = std::max(score, other);
  }
};

class NodeMatcher {
 public:
  NodeMatcher(const Sides& sides, Names names, const Task& task)
      : sides_(sides),
        pairs_(sides, names),
        matching_(pairs_.matching()),
        task_(task),
        trusts_names_(matching_.identical_nodes > 0) {}

  Matching run() {
    pair_the_rest();
    // Pairs near an edit were made with only one side of it known. Now both are.
    if (pairs_.release_doubtful()) pair_the_rest();
    return pairs_.take();
  }

 private:
  /// One model's share of the work.
  struct Half {
    const Index* index = nullptr;
    bool is_old = false;
    Fingerprints prints;
  };

  [[nodiscard]] bool is_free(const Half& half, NodeId node) const {
    return node && !(half.is_old ? matching_.nodes.after(node) : matching_.nodes.before(node));
  }

  void pair_the_rest() {
    const auto all_paired = [&](const Half& half) {
      return std::ranges::none_of(half.index->nodes(), [&](NodeId node) { return is_free(half, node); });
    };
    if (all_paired(old_) || all_paired(new_)) return;
    old_.prints = Fingerprints(sides_, sides_.before, matching_);
    new_.prints = Fingerprints(sides_, sides_.after, matching_);
    pairs_.take_new_graphs();
    offer_alike(old_.prints.nodes(), new_.prints.nodes(), Likeness::whole, Offers::unique);
    for (int sweep = 0; sweep < most_sweeps; ++sweep) {
      offer_frontier();
      bool has_paired = accept_offers();
      if (trusts_names_) has_paired |= guess(Likeness::output_name);
      for (const Likeness likeness : {Likeness::whole, Likeness::output_name, Likeness::node_name,
                                      Likeness::below, Likeness::above, Likeness::label}) {
        has_paired |= guess(likeness);
      }
      if (!has_paired) return;
    }
  }

  bool guess(Likeness likeness) {
    offer_alike(old_.prints.nodes(), new_.prints.nodes(), likeness, Offers::guesses);
    return accept_offers();
  }

  bool accept_offers() {
    bool has_paired = false;
    while (!offers_.empty()) {
      task_.throw_if_cancelled();
      Offer offer = offers_.top();
      offers_.pop();
      if (!pairs_.can_pair(offer.before, offer.after)) continue;
      const int score_now = score(offer.before, offer.after);
      if (score_now == impossible) continue;
      if (score_now + offer.bias < offer.score) {
        offer.score = score_now + offer.bias;
        offers_.push(offer);
        continue;
      }
      pairs_.pair(offer.before, offer.after);
      offer_around(offer.before, offer.after);
      has_paired = true;
    }
    return has_paired;
  }

  [[nodiscard]] int equal_names(NodeId old_node, NodeId new_node) const {
    const Node& a = (*old_.index)[old_node];
    const Node& b = (*new_.index)[new_node];
    const bool outputs_agree =
        !a.outputs.empty() && !b.outputs.empty() && a.outputs[0] == b.outputs[0].text();
    return (outputs_agree ? 1 : 0) + (!a.name.empty() && a.name == b.name.text() ? 1 : 0);
  }

  [[nodiscard]] int score(NodeId old_node, NodeId new_node) const {
    const Fingerprint& a = old_.prints[old_node];
    const Fingerprint& b = new_.prints[new_node];
    if (a.op != b.op) return impossible;
    const Evidence edges = pairs_.evidence(old_node, new_node);
    const int names = trusts_names_ ? equal_names(old_node, new_node) : 0;
    // One was removed here, and the other added there.
    if (edges.crossed > 0 && edges.shared_inputs + edges.shared_readers + names == 0) return impossible;

    int sum = (edges.shared_inputs * shared_input_score) + (edges.shared_readers * shared_reader_score) +
              (edges.broken * broken_edge_score) + (edges.crossed * crossed_edge_score) +
              (names * trusted_name_score);
    if (a.label == b.label) sum += label_score;
    if (a.content == b.content) sum += content_score;
    for (std::size_t depth = 0; depth < reach; ++depth) {
      sum += (a.above[depth] == b.above[depth] ? 1 : 0) + (a.below[depth] == b.below[depth] ? 1 : 0);
    }
    return sum;
  }

  void offer(NodeId old_node, NodeId new_node, int pair_score, bool is_unrivalled, int bias) {
    if (pair_score == impossible) return;
    offers_.push(
        {is_unrivalled, pair_score + bias, equal_names(old_node, new_node), old_node, new_node, bias});
  }

  enum class Offers : std::uint8_t { unique, all, guesses };

  [[nodiscard]] Keyed<NodeId> keyed(const Half& half, std::span<const NodeId> nodes,
                                    Likeness likeness) const {
    Keyed<NodeId> items;
    for (const NodeId id : nodes) {
      if (!is_free(half, id)) continue;
      const GraphId graph = half.index->graph_of(id);
      const GraphId new_graph = half.is_old ? matching_.graphs.after(graph) : graph;
      if (const auto key = key_of((*half.index)[id], half.prints[id], likeness); key && new_graph) {
        items.emplace_back(hash_mix(*key, new_graph.index()), id);
      }
    }
    return items;
  }

  static std::optional<std::uint64_t> key_of(const Node& node, const Fingerprint& print, Likeness likeness) {
    const auto named = [&](Name name) {
      return name.empty() ? std::nullopt : std::optional(hash_mix(hash_bytes(name.text()), print.op));
    };
    switch (likeness) {
      case Likeness::whole: return print.whole();
      case Likeness::output_name: return named(node.outputs.empty() ? Name() : node.outputs[0]);
      case Likeness::node_name: return named(node.name);
      case Likeness::below: return hash_mix(hash_mix(0, print.label), print.below[1]);
      case Likeness::above: return hash_mix(hash_mix(0, print.label), print.above[1]);
      default: return hash_mix(0, print.label);
    }
  }

  void offer_alike(std::span<const NodeId> before, std::span<const NodeId> after, Likeness likeness,
                   Offers which) {
    Keyed<NodeId> new_items = keyed(new_, after, likeness);
    if (new_items.empty()) return;
    for_each_equal_key(keyed(old_, before, likeness), std::move(new_items),
                       [&](NodeId a, NodeId b, bool is_unique) {
                         if (!is_unique && which == Offers::unique) return;
                         offer(a, b, score(a, b), is_unique && which != Offers::guesses,
                               which == Offers::unique ? unique_score : 0);
                       });
  }

  /// Offers the pairs in which each is the other's best.
  void offer_best(const Group& before, const Group& after, Direction direction) {
    if (before.size() > largest_scored_group || after.size() > largest_scored_group) {
      offer_alike(before, after, Likeness::whole, Offers::all);
      return;
    }
    std::array<std::array<int, largest_scored_group>, largest_scored_group> scores{};
    std::array<Best, largest_scored_group> rows;
    std::array<Best, largest_scored_group> columns;
    for (std::size_t i = 0; i < before.size(); ++i) {
      for (std::size_t j = 0; j < after.size(); ++j) {
        const bool may_pair =
            old_.prints[before[i]].op == new_.prints[after[j]].op && pairs_.can_pair(before[i], after[j]);
        scores[i][j] = may_pair ? score(before[i], after[j]) : impossible;
        rows[i].consider(scores[i][j]);
        columns[j].consider(scores[i][j]);
      }
    }
    for (std::size_t i = 0; i < before.size(); ++i) {
      for (std::size_t j = 0; j < after.size(); ++j) {
        if (scores[i][j] != rows[i].score || scores[i][j] != columns[j].score) continue;
        const bool has_other_readers = old_.prints[before[i]].below[0] != new_.prints[after[j]].below[0];
        offer(before[i], after[j], scores[i][j], rows[i].is_alone && columns[j].is_alone,
              direction == Direction::up && has_other_readers ? lookalike_score : 0);
      }
    }
  }

  /// Adds the unpaired nodes that lie a few edges further on, while there is room.
  void look_further(const Half& half, Group& group, Direction direction) const {
    const Index& index = *half.index;
    const auto add = [&](NodeId node) {
      if (group.size() < largest_scored_group && is_free(half, node) && !std::ranges::contains(group, node)) {
        group.push_back(node);
      }
    };
    const auto few = std::views::take(largest_scored_group);
    std::size_t next = 0;
    for (int step = 0; step < longest_gap; ++step) {
      for (const std::size_t end = group.size(); next < end; ++next) {
        if (direction == Direction::up) {
          for (const ValueId input : index.inputs(group[next]) | few)
            add(input ? index[input].producer : NodeId());
          continue;
        }
        for (const ValueId output : index.outputs(group[next]) | few) {
          for (const Use use : index.uses(output) | few) add(use.node);
        }
      }
    }
  }

  /// Offers pairs among the neighbours of a pair of values, and past them if they look different.
  void offer_neighbours(Group& before, Group& after, Direction direction) {
    if (before.empty() || after.empty()) return;
    const auto outlook = [&](const Half& half, const Group& group) {
      std::uint64_t sum = 0;
      for (const NodeId node : group) {
        const Fingerprint& print = half.prints[node];
        sum += hash_mix(hash_mix(0, print.op), direction == Direction::up ? print.above[1] : print.below[1]);
      }
      return sum;
    };
    if (outlook(old_, before) != outlook(new_, after)) {
      look_further(old_, before, direction);
      look_further(new_, after, direction);
    }
    offer_best(before, after, direction);
  }

  void offer_readers(ValueId old_value, ValueId new_value) {
    const auto readers = [&](const Half& half, ValueId value, Group& group) {
      group.clear();
      for (const Use use : half.index->uses(value)) {
        if (is_free(half, use.node) && (group.empty() || group.back() != use.node)) group.push_back(use.node);
      }
    };
    readers(old_, old_value, old_group_);
    readers(new_, new_value, new_group_);
    offer_neighbours(old_group_, new_group_, Direction::down);
  }

  void offer_producers(ValueId old_value, ValueId new_value) {
    if (!matching_.values.are_free(old_value, new_value)) return;
    const NodeId old_node = (*old_.index)[old_value].producer;
    const NodeId new_node = (*new_.index)[new_value].producer;
    if (!is_free(old_, old_node) || !is_free(new_, new_node)) return;
    old_group_.assign(1, old_node);
    new_group_.assign(1, new_node);
    offer_neighbours(old_group_, new_group_, Direction::up);
  }

  void offer_producers(NodeId old_node, NodeId new_node) {
    const auto inputs = old_.index->inputs(old_node);
    for (std::size_t slot = 0; slot < inputs.size(); ++slot) {
      offer_producers(inputs[slot], input_at(*new_.index, new_node, slot));
    }
  }

  void offer_output_producers(GraphId new_graph) {
    for_each_output_pair(sides_, matching_, new_graph, [&](ValueId a, ValueId b) { offer_producers(a, b); });
  }

  template <class Values>
  void offer_readers_of(const Values& new_values) {
    for (const ValueId value : new_values) {
      if (const ValueId partner = matching_.values.before(value)) offer_readers(partner, value);
    }
  }

  void offer_around(NodeId old_node, NodeId new_node) {
    offer_producers(old_node, new_node);
    offer_readers_of(new_.index->outputs(new_node));
    for (const GraphId graph : pairs_.take_new_graphs()) offer_within(graph);
  }

  void offer_within(GraphId new_graph) {
    offer_readers_of((*new_.index)[new_graph].inputs);
    offer_output_producers(new_graph);
    const auto free_nodes = [&](const Half& half, GraphId graph) {
      Group group;
      for (const NodeId node : (*half.index)[graph].nodes) {
        if (is_free(half, node)) group.push_back(node);
      }
      return group;
    };
    offer_best(free_nodes(old_, matching_.graphs.before(new_graph)), free_nodes(new_, new_graph),
               Direction::down);
  }

  /// Offers pairs wherever paired and unpaired nodes meet.
  void offer_frontier() {
    const Index& index = *new_.index;
    std::vector<ValueId> read;
    for (const NodeId node : index.nodes()) {
      if (const NodeId partner = matching_.nodes.before(node)) {
        offer_producers(partner, node);
      } else {
        read.append_range(index.inputs(node));
      }
    }
    std::ranges::sort(read);
    read.erase(std::ranges::unique(read).begin(), read.end());
    offer_readers_of(read);
    for (const GraphId graph : index.graphs()) offer_output_producers(graph);
  }

  const Sides& sides_;
  NodePairs pairs_;
  const Matching& matching_;
  const Task& task_;
  bool trusts_names_;
  Half old_{&sides_.before.index(), true};
  Half new_{&sides_.after.index(), false};
  std::priority_queue<Offer> offers_;
  /// Kept between calls for their memory.
  Group old_group_;
  Group new_group_;
};

}  // namespace

Matching match_nodes(const Sides& sides, Names names, const Task& task) {
  return names == Names::decisive ? NodePairs(sides, names).take() : NodeMatcher(sides, names, task).run();
}

}  // namespace graphlens::diff
