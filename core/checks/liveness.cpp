#include <fmt/format.h>

#include <algorithm>
#include <unordered_set>

#include "core/checks/checks.h"
#include "core/index/labels.h"

namespace graphlens {
namespace {

class Liveness {
 public:
  Liveness(const Analysis& analysis, std::vector<Diagnostic>& found)
      : index_(analysis.index()), found_(found), is_live_(index_.nodes().size()) {}

  void check() {
    spare_what_faults_cut_off();
    for (const GraphId graph : index_.graphs()) {
      const GraphEntry& entry = index_[graph];
      // With no outputs, all is dead for one reason; so is all within a dead node.
      if (entry.outputs.empty() || (entry.owner && is_live_[entry.owner] == 0)) continue;
      mark_live_nodes(graph);
      report_dead_nodes(graph);
      report_unread_values(graph);
    }
  }

 private:
  /// A dangling name has left some value without its reader. That value is no waste, and dropping code is not
  /// safe.
  void spare_what_faults_cut_off() {
    for (const Diagnostic& diagnostic : found_) {
      if (diagnostic.code == Code::cycle) spare(diagnostic.at.node);
      if (diagnostic.code != Code::unresolved_input && diagnostic.code != Code::unresolved_output) continue;
      fixes_are_safe_ = false;
      const Anchor* meant = diagnostic.related.empty() ? nullptr : &diagnostic.related.front().at;
      if (meant != nullptr && meant->part != Part::input) {
        spare(meant->node);
        spared_names_.insert(meant->value.id());
      } else {
        spare(last_unread_node(diagnostic.at));
      }
    }
    for (const auto [first, second] : index_.redefinitions()) {
      if (!index_[second].is_ambiguous) continue;
      fixes_are_safe_ &= !index_[second].producer;
      spare(index_[first].producer);
      spare(index_[second].producer);
      spared_names_.insert(index_[first].name.id());
    }
  }

  void spare(NodeId node) {
    if (node) is_live_[node] = 1;
  }

  [[nodiscard]] NodeId last_unread_node(const Anchor& reader) const {
    constexpr std::uint32_t furthest_back = 1000;
    const IdRange<NodeId> nodes = index_[reader.graph].nodes;
    const auto end = static_cast<std::uint32_t>(reader.node ? nodes.position_of(reader.node) : nodes.size());
    for (std::uint32_t position = end; position-- > end - std::min(end, furthest_back);) {
      const bool is_unread = std::ranges::all_of(index_.outputs(nodes[position]),
                                                 [&](ValueId value) { return index_[value].reads == 0; });
      if (is_unread && is_live_[nodes[position]] == 0) return nodes[position];
    }
    return {};
  }

  void mark_live_nodes(GraphId graph) {
    const GraphEntry& entry = index_[graph];
    for (const ValueId output : entry.outputs) {
      if (output && index_[output].graph == graph) spare(index_[output].producer);
    }
    // In a sorted graph one sweep from the end sees each node after its readers.
    std::vector<NodeId> passed;
    NodeId sweep;
    const auto keep = [&](NodeId before) {
      if (is_live_[before] == 0 && before > sweep) passed.push_back(before);
      is_live_[before] = 1;
    };
    for (std::size_t position = entry.nodes.size(); position-- > 0;) {
      sweep = entry.nodes[position];
      // A node with no outputs can only be there for its effect.
      if (index_.outputs(sweep).empty()) spare(sweep);
      if (is_live_[sweep] != 0) index_.for_each_dependency(sweep, keep);
      while (!passed.empty()) {
        const NodeId node = passed.back();
        passed.pop_back();
        index_.for_each_dependency(node, keep);
      }
    }
  }

  void report_dead_nodes(GraphId graph) {
    for (const NodeId node : index_[graph].nodes) {
      if (is_live_[node] != 0) continue;
      found_.push_back(
          {.code = Code::dead_node,
           .severity = Severity::warning,
           .at = at_node(index_, node),
           .message = fmt::format("{} contributes to no output of its graph", describe(index_[node])),
           .fixes = {{.title = "Remove the node", .safe = fixes_are_safe_, .edit = edit::RemoveNode{node}}}});
    }
  }

  void report_unread_values(GraphId graph) {
    for (const QuantizationAnnotation& annotation : index_[graph].graph->annotations) {
      spared_names_.insert({annotation.scale.id(), annotation.zero_point.id()});
    }
    for (const ValueId value : index_[graph].values) {
      const ValueEntry& entry = index_[value];
      if (entry.producer) break;
      if (entry.reads > 0 || spared_names_.contains(entry.name.id())) continue;
      // A subgraph's inputs are set by its owner, and a function's by its callers.
      if (entry.kind == ValueKind::input && graph != main_graph) continue;
      const bool is_weight = entry.initializer != nullptr;
      Diagnostic& diagnostic = found_.emplace_back(Diagnostic{
          .code = is_weight ? Code::unused_initializer : Code::unused_input,
          .severity = Severity::warning,
          .at = at_value(index_, value),
          .message = fmt::format("{} '{}' is never read", is_weight ? "initializer" : "input", entry.name)});
      if (entry.kind == ValueKind::initializer) {
        diagnostic.fixes.push_back({.title = "Remove the initializer",
                                    .safe = fixes_are_safe_,
                                    .edit = edit::RemoveInitializer{value}});
      }
    }
  }

  const Index& index_;
  std::vector<Diagnostic>& found_;
  IdVector<NodeId, std::uint8_t> is_live_;
  std::unordered_set<std::uint32_t> spared_names_;
  bool fixes_are_safe_ = true;
};

}  // namespace

void check_liveness(const Analysis& analysis, std::vector<Diagnostic>& found) {
  Liveness(analysis, found).check();
}

}  // namespace graphlens
