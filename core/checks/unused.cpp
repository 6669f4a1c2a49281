#include <fmt/format.h>

#include <algorithm>
#include <unordered_set>

#include "core/diagnostics/check.h"
#include "core/index/interface.h"
#include "core/index/labels.h"
#include "core/ops/dialect.h"

namespace graphlens {
namespace {

class UnusedCheck {
 public:
  UnusedCheck(const Index& index, std::vector<Diagnostic>& found)
      : index_(index), found_(found), is_live_(index_.nodes().size()) {}

  void check() {
    keep_nodes_affected_by_errors();
    for (const GraphId graph : index_.graphs()) {
      const GraphEntry& entry = index_[graph];
      // A graph with no outputs, or within a dead node, has one diagnostic already.
      if ((entry.outputs.empty() && index_.rules().lists_inputs_and_outputs) ||
          (entry.owner && is_live_[entry.owner] == 0))
        continue;
      const bool is_all_fetchable = mark_roots(graph);
      mark_live_nodes(graph);
      report_dead_nodes(graph, is_all_fetchable);
      report_unread_values(graph);
    }
    report_unread_input_nodes();
  }

 private:
  /// A mistyped input leaves the value that it meant unread. That value is not reported, and while such an
  /// error stands, removing any node is unsafe.
  void keep_nodes_affected_by_errors() {
    for (const Diagnostic& diagnostic : found_) {
      if (diagnostic.code == Code::cycle ||
          (diagnostic.code == Code::duplicate_node_name && index_.names_identify_nodes()))
        mark_live(diagnostic.at.node);
      if (diagnostic.code != Code::unresolved_input && diagnostic.code != Code::unresolved_output) continue;
      fixes_are_safe_ = false;
      const Anchor* meant = diagnostic.related.empty() ? nullptr : &diagnostic.related.front().at;
      if (meant != nullptr && meant->part != Part::input) {
        mark_live(meant->node);
        kept_names_.insert(meant->value.id());
      } else {
        mark_live(last_unread_node(diagnostic.at));
      }
    }
    for (const auto [first, second] : index_.redefinitions()) {
      if (!index_[second].is_ambiguous) continue;
      fixes_are_safe_ &= !index_[second].producer;
      mark_live(index_[first].producer);
      mark_live(index_[second].producer);
      kept_names_.insert(index_[first].name.id());
    }
  }

  void mark_live(NodeId node) {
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

  /// Returns whether the graph states no outputs, so that a caller may fetch any node by name. Only an unread
  /// literal is then dead.
  bool mark_roots(GraphId graph) {
    const GraphEntry& entry = index_[graph];
    const Dialect& dialect = *index_.model().dialect;
    const bool has_output_node = std::ranges::any_of(entry.nodes, [&](NodeId node) {
      return index_.role(node) == NodeRole::output && !index_.inputs(node).empty();
    });
    const bool is_all_fetchable =
        graph == main_graph ? entry.outputs.empty() && !has_output_node : !states_outputs(index_, graph);
    for (const NodeId node : entry.kept_nodes) mark_live(node);
    for (const ValueId output : outputs_of(index_, graph)) {
      if (output) mark_live(index_[output].producer);
    }
    for (const NodeId node : entry.nodes) {
      const bool may_be_fetched =
          is_all_fetchable && (!dialect.is_literal(index_[node]) || !index_.control_inputs(node).empty());
      const NodeRole role = index_.role(node);
      if (may_be_fetched || role == NodeRole::input || role == NodeRole::output ||
          dialect.has_effect(index_[node]))
        mark_live(node);
    }
    return is_all_fetchable;
  }

  void report_unread_input_nodes() {
    const std::vector<ValueId> inputs = inputs_of(index_, main_graph);
    const auto is_read = [&](ValueId value) {
      const NodeId node = index_[value].producer;
      return !node || index_[value].reads > 0 || !index_.control_outputs(node).empty() ||
             kept_names_.contains(index_[value].name.id());
    };
    if (inputs.size() == index_[main_graph].nodes.size() || !fixes_are_safe_) return;
    std::unordered_set<std::uint32_t> kept;
    for (const Name name : index_.model().main.kept_nodes) kept.insert(name.id());
    for (const ValueId value : inputs) {
      if (is_read(value) || kept.contains(index_[index_[value].producer].name.id())) continue;
      found_.push_back({.code = Code::unused_input,
                        .severity = Severity::warning,
                        .at = at_value(index_, value),
                        .message = fmt::format("input '{}' is never read", index_[value].name)});
    }
  }

  void mark_live_nodes(GraphId graph) {
    const GraphEntry& entry = index_[graph];
    for (const ValueId output : entry.outputs) {
      if (output && index_[output].graph == graph) mark_live(index_[output].producer);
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
      if (index_.outputs(sweep).empty()) mark_live(sweep);
      if (is_live_[sweep] != 0) index_.for_each_dependency(sweep, keep);
      while (!passed.empty()) {
        const NodeId node = passed.back();
        passed.pop_back();
        index_.for_each_dependency(node, keep);
      }
    }
  }

  void report_dead_nodes(GraphId graph, bool is_all_fetchable) {
    for (const NodeId node : index_[graph].nodes) {
      if (is_live_[node] != 0) continue;
      found_.push_back({.code = Code::dead_node,
                        .severity = Severity::warning,
                        .at = at_node(index_, node),
                        .message = fmt::format(
                            "{} {}", describe(index_[node]),
                            is_all_fetchable ? "is never read" : "contributes to no output of its graph"),
                        .fixes = {{.title = "Remove the node",
                                   .safe = fixes_are_safe_ && !is_all_fetchable,
                                   .edit = edit::RemoveNode{node}}}});
    }
  }

  void report_unread_values(GraphId graph) {
    for (const QuantizationAnnotation& annotation : index_[graph].graph->annotations) {
      kept_names_.insert({annotation.scale.id(), annotation.zero_point.id()});
    }
    for (const ValueId value : index_[graph].values) {
      const ValueEntry& entry = index_[value];
      if (entry.producer) break;
      if (entry.reads > 0 || kept_names_.contains(entry.name.id())) continue;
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
  std::unordered_set<std::uint32_t> kept_names_;
  bool fixes_are_safe_ = true;
};

void check_unused(const CheckContext& context) { UnusedCheck(context.index, context.found).check(); }

bool keeps_all_in_use(const PatchedModel& patched) {
  const Model& model = patched.now.model();
  const Model& before = patched.before.model();
  const auto is_kept_alike = [&](NodeId node) {
    return model.dialect->has_effect(patched.now[node]) == model.dialect->has_effect(patched.before[node]) &&
           patched.now.is_literal(node) == patched.before.is_literal(node);
  };
  // Annotations and signatures use values too, and a patch says nothing of them.
  return !patched.patch.has_moved_edges && before.main.annotations.empty() && before.signatures.empty() &&
         model.signatures.empty() && std::ranges::all_of(patched.patch.nodes, is_kept_alike);
}

}  // namespace

// One liveness analysis finds all three codes.
constexpr Check checks::dead_node{
    .summary = "No output of the graph depends on this node.",
    .meaning =
        "The node costs load time, and run time too unless the runtime removes it. It may also be a "
        "sign that a later node reads the wrong value. It is never an error.",
    .example = R"(
main (float[4] x) => (float[4] y) {
  h = Relu(x)
  y = Neg(x)
}
)",
    .fault = "Neg(x)",
    .mend = "Neg(h)",
    .cure = "If the node was meant to be used, reconnect it. Otherwise `graphlens fix` removes it.",
    .run = check_unused,
    .stays_clean = keeps_all_in_use,
    .needs_whole_model = true};

constexpr Check checks::unused_initializer{
    .summary = "Nothing reads this initializer.",
    .meaning =
        "The weight only makes the file larger. Edits that remove or fuse nodes often leave their "
        "weights behind. It is never an error.",
    .example = R"(
main (float[4] x) => (float[4] y)
<float[4] bias = {1, 2, 3, 4}>
{
  y = Relu(x)
}
)",
    .fault = "y = Relu(x)",
    .mend = "h = Add(x, bias)\n  y = Relu(h)",
    .cure = "If the weight was meant to be used, reconnect it. Otherwise `graphlens fix` removes it.",
    .needs_whole_model = true};

constexpr Check checks::unused_input{
    .summary = "Nothing reads this input of the graph.",
    .meaning =
        "Callers must supply the input, but it has no effect. An exporter that traces the model may "
        "have recorded the example's value as a constant. It is never an error.",
    .example = R"(
main (float[4] x, float[4] mask) => (float[4] y) {
  y = Relu(x)
}
)",
    .fault = "y = Relu(x)",
    .mend = "h = Relu(x)\n  y = Mul(h, mask)",
    .cure = "Check that the export used the input. Otherwise remove it, here and in the callers.",
    .needs_whole_model = true};

}  // namespace graphlens
