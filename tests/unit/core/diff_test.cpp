// Properties of the diff's matching, on seeded random graphs.
#include "core/diff/diff.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators_range.hpp>
#include <numeric>
#include <random>
#include <ranges>
#include <set>

#include "tests/unit/support/models.h"

namespace graphlens {
namespace {

/// Value 0 is the graph's input, and value `i + 1` is the output of node `i`.
struct RandomGraph {
  struct Node {
    std::string op;
    std::vector<std::size_t> inputs;
    /// Of a LeakyRelu.
    std::size_t alpha = 0;
  };

  std::vector<Node> nodes;
  /// The number in each value's name.
  std::vector<std::size_t> names;
  /// The nodes in file order.
  std::vector<std::size_t> order;

  /// Each node reads the one before it, or the one before that, so all but a few are live.
  explicit RandomGraph(std::mt19937& random) : names(21 + (random() % 40)), order(names.size() - 1) {
    constexpr std::array ops{"Relu", "Neg", "LeakyRelu", "Add", "Sub", "Mul"};
    for (std::size_t i = 0; i < order.size(); ++i) {
      const std::size_t kind = random() % ops.size();
      Node& node =
          nodes.emplace_back(Node{ops[kind], {i > 0 && random() % 4 == 0 ? i - 1 : i}, random() % 2});
      if (kind >= 3) node.inputs.push_back(random() % (i + 1));
    }
    std::ranges::iota(names, 0);
    std::ranges::iota(order, 0);
  }

  /// Gives the old names to other values, as an exporter that renumbers does, and picks another valid order.
  void shuffle(std::mt19937& random) {
    std::ranges::shuffle(names, random);
    for (std::size_t swaps = 0; swaps < 200; ++swaps) {
      const std::size_t at = random() % (order.size() - 1);
      if (!std::ranges::contains(nodes[order[at + 1]].inputs, order[at] + 1))
        std::swap(order[at], order[at + 1]);
    }
  }

  [[nodiscard]] AnalysisPtr analysis() const {
    const auto name = [&](std::size_t value) { return fmt::format("v{}", names[value]); };
    std::string text = fmt::format("g (float[2] {}) => (float[2] {}) {{\n", name(0), name(nodes.size()));
    for (const std::size_t i : order) {
      const Node& node = nodes[i];
      text += fmt::format("{} = {}{}({})\n", name(i + 1), node.op,
                          node.op == "LeakyRelu" ? fmt::format("<alpha = {}.5>", node.alpha) : "",
                          fmt::join(node.inputs | std::views::transform(name), ", "));
    }
    return test::analyze_text(text + "}");
  }
};

/// Nodes are paired one to one and only with their own op; the rest are listed as added or removed.
void check_consistency(const Analysis& before, const Analysis& after, const ModelDiff& diff) {
  std::set<NodeId> paired;
  for (const NodeId node : before.index().nodes()) {
    const NodeId successor = diff.successors[node];
    CHECK(std::ranges::contains(diff.removed, node) == !successor);
    if (!successor) continue;
    CHECK(paired.insert(successor).second);
    CHECK(before.index()[node].op.text() == after.index()[successor].op.text());
  }
  for (const NodeId node : after.index().nodes())
    CHECK(std::ranges::contains(diff.added, node) != paired.contains(node));
  CHECK(diff.text.empty() != diff.differs());
}

TEST_CASE("new names and a new order are no difference", "[diff]") {
  const unsigned seed = GENERATE(range(0U, 60U));
  CAPTURE(seed);
  std::mt19937 random(seed);
  RandomGraph graph(random);
  const AnalysisPtr before = graph.analysis();
  graph.shuffle(random);
  const AnalysisPtr after = graph.analysis();
  const ModelDiff diff = diff_models(*before, *after);
  INFO(diff.text);
  CHECK(!diff.differs());
  check_consistency(*before, *after, diff);
}

TEST_CASE("one edit is found as that edit, with or without new names", "[diff]") {
  const unsigned seed = GENERATE(range(0U, 120U));
  CAPTURE(seed);
  std::mt19937 random(seed);
  RandomGraph graph(random);
  RandomGraph::Node& edited = graph.nodes[random() % graph.nodes.size()];
  edited = {"LeakyRelu", {edited.inputs.front()}};
  const AnalysisPtr before = graph.analysis();
  const bool replaces_op = seed % 2 == 0;
  edited = {replaces_op ? "Tanh" : "LeakyRelu", edited.inputs, 7};
  if (seed % 4 < 2) graph.shuffle(random);
  const AnalysisPtr after = graph.analysis();

  const ModelDiff diff = diff_models(*before, *after);
  INFO(diff.text);
  check_consistency(*before, *after, diff);
  CHECK(diff.added.size() == (replaces_op ? 1 : 0));
  CHECK(diff.removed.size() == (replaces_op ? 1 : 0));
  CHECK(diff.changed.size() == (replaces_op ? 0 : 1));
}

TEST_CASE("graphs that differ only in an edge are never called equal", "[diff]") {
  const unsigned seed = GENERATE(range(0U, 60U));
  CAPTURE(seed);
  std::mt19937 random(seed);
  RandomGraph graph(random);
  const AnalysisPtr before = graph.analysis();
  // The input gains a reader, so no renaming can make the graphs the same.
  graph.nodes[2 + (random() % (graph.nodes.size() - 2))].inputs.front() = 0;
  graph.shuffle(random);
  const AnalysisPtr after = graph.analysis();
  for (const auto& [from, to] : {std::pair(before, after), std::pair(after, before)}) {
    const ModelDiff diff = diff_models(*from, *to);
    CHECK(diff.differs());
    check_consistency(*from, *to, diff);
  }
}

}  // namespace
}  // namespace graphlens
