// Greedy graph matching. Each pair of nodes puts the pairs of their unpaired neighbours into a priority
// queue, scored by fingerprints and by edges to nodes that are paired already. Best first, so the unchanged
// parts are paired before anything near an edit. When the queue runs empty, it is seeded with nodes that have
// equal keys.
#include <algorithm>
#include <queue>
#include <ranges>

#include "core/diff/fingerprints.h"
#include "core/diff/keys.h"
#include "core/diff/node_pairs.h"
#include "core/support/hash.h"

namespace graphlens::diff {
namespace {

/// Larger groups are paired by hash, since scoring every pair would be quadratic.
constexpr std::size_t largest_scored_group = 16;
/// How many consecutive added or removed nodes the search can skip.
constexpr int longest_gap = 3;
constexpr int most_sweeps = 3;

// For scale: each depth at which two fingerprints agree scores 1.
constexpr int shared_input_score = 4;
constexpr int shared_reader_score = 2;
constexpr int label_score = 3;
constexpr int content_score = 3;
constexpr int name_score = 4;
constexpr int broken_edge_score = -1;
constexpr int crossed_edge_score = -3;
/// Two producers with different readers may only look alike: the reader may have been rewired.
constexpr int changed_readers_score = -6;
/// A fingerprint that is unique in both models is paired first. Otherwise a residual edge could carry the
/// matching past it, and pair its node with that of another layer.
constexpr int unique_score = 12;
constexpr int impossible = -1000;

using Group = std::vector<NodeId>;

struct Candidate {
  /// False if another pair would do just as well.
  bool is_unambiguous = true;
  int score = 0;
  int equal_names = 0;
  NodeId before;
  NodeId after;
  /// The part of `score` that depends on how the pair was found, and is kept when it is scored again.
  int bias = 0;

  /// Among equals, the first in the file wins.
  bool operator<(const Candidate& other) const {
    return std::tuple(is_unambiguous, score, equal_names, other.before, other.after) <
           std::tuple(other.is_unambiguous, other.score, other.equal_names, before, after);
  }
};

enum class Direction : std::uint8_t { up, down };

/// What two nodes must share to seed the queue, from the strongest to the weakest.
enum class MatchKey : std::uint8_t { whole, output_name, node_name, below, above, label };

/// The best score in a row or column, and whether no other entry ties with it.
struct Best {
  int score = impossible;
  bool is_unique = false;

  void consider(int other) {
    if (other >= score) is_unique = other > score;
    score = std::max(score, other);
  }
};

class NodeMatcher {
 public:
  NodeMatcher(const Sides& sides, NameUse names, const Task& task)
      : sides_(sides),
        pairs_(sides, names),
        matching_(pairs_.matching()),
        task_(task),
        uses_names_(matching_.paired_by_name > 0) {}

  Matching run() {
    pair_the_rest();
    // A pair next to an edit was chosen when only some of its neighbours were paired, so it gets a second
    // try.
    if (pairs_.unpair_at_changed_edges()) pair_the_rest();
    return pairs_.take();
  }

 private:
  /// The old model or the new.
  struct ModelState {
    const Index* index = nullptr;
    bool is_old = false;
    Fingerprints prints;
  };

  [[nodiscard]] bool is_free(const ModelState& side, NodeId node) const {
    return node && !(side.is_old ? matching_.nodes.after(node) : matching_.nodes.before(node));
  }

  void pair_the_rest() {
    const auto all_paired = [&](const ModelState& side) {
      return std::ranges::none_of(side.index->nodes(), [&](NodeId node) { return is_free(side, node); });
    };
    if (all_paired(old_) || all_paired(new_)) return;
    old_.prints = Fingerprints(sides_, sides_.before, matching_);
    new_.prints = Fingerprints(sides_, sides_.after, matching_);
    pairs_.take_new_graphs();
    queue_equal_keys(old_.prints.nodes(), new_.prints.nodes(), MatchKey::whole, QueueMode::unique);
    for (int sweep = 0; sweep < most_sweeps; ++sweep) {
      queue_frontier();
      bool has_paired = pair_queued();
      if (uses_names_) has_paired |= guess(MatchKey::output_name);
      for (const MatchKey match_key : {MatchKey::whole, MatchKey::output_name, MatchKey::node_name,
                                       MatchKey::below, MatchKey::above, MatchKey::label}) {
        has_paired |= guess(match_key);
      }
      if (!has_paired) return;
    }
  }

  bool guess(MatchKey match_key) {
    queue_equal_keys(old_.prints.nodes(), new_.prints.nodes(), match_key, QueueMode::guesses);
    return pair_queued();
  }

  bool pair_queued() {
    bool has_paired = false;
    while (!queue_.empty()) {
      task_.throw_if_cancelled();
      Candidate candidate = queue_.top();
      queue_.pop();
      if (!pairs_.can_pair(candidate.before, candidate.after)) continue;
      const int score_now = score(candidate.before, candidate.after);
      if (score_now == impossible) continue;
      if (score_now + candidate.bias < candidate.score) {
        candidate.score = score_now + candidate.bias;
        queue_.push(candidate);
        continue;
      }
      pairs_.pair(candidate.before, candidate.after);
      queue_around(candidate.before, candidate.after);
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
    const EdgeCounts edges = pairs_.edge_counts(old_node, new_node);
    const int names = uses_names_ ? equal_names(old_node, new_node) : 0;
    // Their edges lead only to unrelated pairs: one node was removed, and a similar one added elsewhere.
    if (edges.crossed > 0 && edges.shared_inputs + edges.shared_readers + names == 0) return impossible;

    int sum = (edges.shared_inputs * shared_input_score) + (edges.shared_readers * shared_reader_score) +
              (edges.broken * broken_edge_score) + (edges.crossed * crossed_edge_score) +
              (names * name_score);
    if (a.label == b.label) sum += label_score;
    if (a.content == b.content) sum += content_score;
    for (std::size_t depth = 0; depth < fingerprint_depth; ++depth) {
      sum += (a.above[depth] == b.above[depth] ? 1 : 0) + (a.below[depth] == b.below[depth] ? 1 : 0);
    }
    return sum;
  }

  void enqueue(NodeId old_node, NodeId new_node, int pair_score, bool is_unambiguous, int bias) {
    if (pair_score == impossible) return;
    queue_.push(
        {is_unambiguous, pair_score + bias, equal_names(old_node, new_node), old_node, new_node, bias});
  }

  enum class QueueMode : std::uint8_t { unique, all, guesses };

  [[nodiscard]] Keyed<NodeId> keyed(const ModelState& side, std::span<const NodeId> nodes,
                                    MatchKey match_key) const {
    Keyed<NodeId> items;
    for (const NodeId id : nodes) {
      if (!is_free(side, id)) continue;
      const GraphId graph = side.index->graph_of(id);
      const GraphId new_graph = side.is_old ? matching_.graphs.after(graph) : graph;
      if (const auto key = key_of((*side.index)[id], side.prints[id], match_key); key && new_graph) {
        items.emplace_back(hash_mix(*key, new_graph.index()), id);
      }
    }
    return items;
  }

  static std::optional<std::uint64_t> key_of(const Node& node, const Fingerprint& print, MatchKey match_key) {
    const auto named = [&](Name name) {
      return name.empty() ? std::nullopt : std::optional(hash_mix(hash_bytes(name.text()), print.op));
    };
    switch (match_key) {
      case MatchKey::whole: return print.whole();
      case MatchKey::output_name: return named(node.outputs.empty() ? Name() : node.outputs[0]);
      case MatchKey::node_name: return named(node.name);
      case MatchKey::below: return hash_mix(hash_mix(0, print.label), print.below[1]);
      case MatchKey::above: return hash_mix(hash_mix(0, print.label), print.above[1]);
      default: return hash_mix(0, print.label);
    }
  }

  void queue_equal_keys(std::span<const NodeId> before, std::span<const NodeId> after, MatchKey match_key,
                        QueueMode which) {
    Keyed<NodeId> new_items = keyed(new_, after, match_key);
    if (new_items.empty()) return;
    for_each_equal_key(keyed(old_, before, match_key), std::move(new_items),
                       [&](NodeId a, NodeId b, bool is_unique) {
                         if (!is_unique && which == QueueMode::unique) return;
                         enqueue(a, b, score(a, b), is_unique && which != QueueMode::guesses,
                                 which == QueueMode::unique ? unique_score : 0);
                       });
  }

  /// Queues the pairs in which each node is the best match of the other.
  void queue_mutual_best(const Group& before, const Group& after, Direction direction) {
    if (before.size() > largest_scored_group || after.size() > largest_scored_group) {
      queue_equal_keys(before, after, MatchKey::whole, QueueMode::all);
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
        enqueue(before[i], after[j], scores[i][j], rows[i].is_unique && columns[j].is_unique,
                direction == Direction::up && has_other_readers ? changed_readers_score : 0);
      }
    }
  }

  /// Adds the unpaired nodes that lie a few edges further on, while there is room.
  void widen(const ModelState& side, Group& group, Direction direction) const {
    const Index& index = *side.index;
    const auto add = [&](NodeId node) {
      if (group.size() < largest_scored_group && is_free(side, node) && !std::ranges::contains(group, node)) {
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

  /// Queues pairs from two groups of neighbours. If the groups differ, nodes may have been inserted or
  /// removed, so they are widened first.
  void queue_neighbours(Group& before, Group& after, Direction direction) {
    if (before.empty() || after.empty()) return;
    const auto context_hash = [&](const ModelState& side, const Group& group) {
      std::uint64_t sum = 0;
      for (const NodeId node : group) {
        const Fingerprint& print = side.prints[node];
        sum += hash_mix(hash_mix(0, print.op), direction == Direction::up ? print.above[1] : print.below[1]);
      }
      return sum;
    };
    if (context_hash(old_, before) != context_hash(new_, after)) {
      widen(old_, before, direction);
      widen(new_, after, direction);
    }
    queue_mutual_best(before, after, direction);
  }

  void queue_readers(ValueId old_value, ValueId new_value) {
    const auto readers = [&](const ModelState& side, ValueId value, Group& group) {
      group.clear();
      for (const Use use : side.index->uses(value)) {
        if (is_free(side, use.node) && (group.empty() || group.back() != use.node)) group.push_back(use.node);
      }
    };
    readers(old_, old_value, old_group_);
    readers(new_, new_value, new_group_);
    queue_neighbours(old_group_, new_group_, Direction::down);
  }

  void queue_producers(ValueId old_value, ValueId new_value) {
    if (!matching_.values.are_free(old_value, new_value)) return;
    const NodeId old_node = (*old_.index)[old_value].producer;
    const NodeId new_node = (*new_.index)[new_value].producer;
    if (!is_free(old_, old_node) || !is_free(new_, new_node)) return;
    old_group_.assign(1, old_node);
    new_group_.assign(1, new_node);
    queue_neighbours(old_group_, new_group_, Direction::up);
  }

  void queue_producers(NodeId old_node, NodeId new_node) {
    const auto inputs = old_.index->inputs(old_node);
    for (std::size_t slot = 0; slot < inputs.size(); ++slot) {
      queue_producers(inputs[slot], new_.index->input(new_node, slot));
    }
  }

  void queue_output_producers(GraphId new_graph) {
    for_each_output_pair(sides_, matching_, new_graph, [&](ValueId a, ValueId b) { queue_producers(a, b); });
  }

  template <class Values>
  void queue_readers_of(const Values& new_values) {
    for (const ValueId value : new_values) {
      if (const ValueId partner = matching_.values.before(value)) queue_readers(partner, value);
    }
  }

  void queue_around(NodeId old_node, NodeId new_node) {
    queue_producers(old_node, new_node);
    queue_readers_of(new_.index->outputs(new_node));
    for (const GraphId graph : pairs_.take_new_graphs()) queue_within(graph);
  }

  void queue_within(GraphId new_graph) {
    queue_readers_of((*new_.index)[new_graph].inputs);
    queue_output_producers(new_graph);
    const auto free_nodes = [&](const ModelState& side, GraphId graph) {
      Group group;
      for (const NodeId node : (*side.index)[graph].nodes) {
        if (is_free(side, node)) group.push_back(node);
      }
      return group;
    };
    queue_mutual_best(free_nodes(old_, matching_.graphs.before(new_graph)), free_nodes(new_, new_graph),
                      Direction::down);
  }

  /// Queues pairs wherever paired and unpaired nodes meet.
  void queue_frontier() {
    const Index& index = *new_.index;
    std::vector<ValueId> read;
    for (const NodeId node : index.nodes()) {
      if (const NodeId partner = matching_.nodes.before(node)) {
        queue_producers(partner, node);
      } else {
        read.append_range(index.inputs(node));
      }
    }
    std::ranges::sort(read);
    read.erase(std::ranges::unique(read).begin(), read.end());
    queue_readers_of(read);
    for (const GraphId graph : index.graphs()) queue_output_producers(graph);
  }

  const Sides& sides_;
  NodePairs pairs_;
  const Matching& matching_;
  const Task& task_;
  bool uses_names_;
  ModelState old_{&sides_.before.index(), true};
  ModelState new_{&sides_.after.index(), false};
  std::priority_queue<Candidate> queue_;
  /// Reused, to save allocations.
  Group old_group_;
  Group new_group_;
};

}  // namespace

Matching match_nodes(const Sides& sides, NameUse names, const Task& task) {
  return names == NameUse::only ? NodePairs(sides, names).take() : NodeMatcher(sides, names, task).run();
}

}  // namespace graphlens::diff
