#include "core/analysis/report.h"

#include <algorithm>
#include <map>
#include <utility>

#include "core/analysis/provenance.h"
#include "core/index/labels.h"
#include "core/support/limits.h"

namespace graphlens {
namespace {

using Mode = SubgraphRunner::Mode;

Fix drop_declaration(const Index& index, ValueId value, Code code) {
  const ValueEntry& entry = index[value];
  const bool is_graph_output = std::ranges::contains(index[entry.graph].outputs, value);
  // An output's stated type is a promise to callers: it may be the graph that is wrong.
  return {
      .title = fmt::format("Drop the declared {} of '{}'",
                           is_graph_output || code == Code::shape_mismatch ? "shape" : "type", entry.name),
      .safe = !is_graph_output,
      .edit = edit::RemoveDeclaration{value}};
}

Diagnostic place(const Index& index, NodeId node, const Finding& finding, Provenance& provenance) {
  Diagnostic diagnostic{.code = finding.code,
                        .severity = finding.severity,
                        .at = at_node(index, node, finding.part, finding.slot),
                        .message = fmt::format("{} {}", describe(index[node]), finding.message),
                        .help = finding.help,
                        .quirk = finding.quirk};
  if (finding.part == Part::node && !finding.blames.empty())
    diagnostic.at = at_node(index, node, Part::input, finding.blames.front().input);

  std::vector<Blame> blames = finding.blames;
  std::ranges::stable_sort(blames, {}, &Blame::input);
  for (const Blame blame : blames) {
    if (auto note = provenance.explain(node, blame)) diagnostic.related.push_back(*std::move(note));
  }

  if (finding.cast_to != DType::unknown && !finding.blames.empty()) {
    const std::uint32_t slot = finding.blames.front().input;
    diagnostic.fixes.push_back(
        {.title = fmt::format("Cast '{}' to {}", index[node].inputs[slot], finding.cast_to),
         .edit = edit::CastInput{node, slot, finding.cast_to}});
  }
  if (finding.contradicts_declaration) {
    const ValueId value = index.outputs(node)[finding.slot];
    if (finding.code == Code::shape_mismatch ||
        !std::ranges::contains(index[index[value].graph].outputs, value)) {
      diagnostic.fixes.push_back(drop_declaration(index, value, finding.code));
    }
  }
  return diagnostic;
}

/// A runtime makes room for a Scan's results by the ranks that its body states, and so needs them right.
bool misstates_scanned_rank(const Analysis& analysis, ValueId value) {
  const GraphEntry& graph = analysis.index()[analysis.index()[value].graph];
  return graph.owner && analysis.index()[graph.owner].op == "Scan" && !analysis.type(value).shape &&
         std::ranges::contains(graph.outputs, value);
}

/// The conditional graphs that hold a branch which the shapes rule out. That branch is meant for other sizes,
/// so the whole graph may be, and its shape faults are only warnings.
std::vector<bool> graphs_for_some_sizes(const Index& index, const FactTables& tables) {
  std::vector<bool> rules_out(index.graphs().size());
  std::vector<bool> found(index.graphs().size());
  for (std::size_t position = index.graphs().size(); position-- > 0;) {
    const GraphId graph(position);
    if (!index[graph].parent) continue;
    const bool is_ruled_out =
        tables.modes[graph] == Mode::untaken && reach_of(index, tables, graph) == Mode::untaken;
    if (is_ruled_out || rules_out[position]) rules_out[index[graph].parent.index()] = true;
  }
  for (const GraphId graph : index.graphs()) {
    const GraphId parent = index[graph].parent;
    found[graph.index()] = parent && (found[parent.index()] ||
                                      (rules_out[graph.index()] && tables.modes[graph] == Mode::conditional));
  }
  return found;
}

/// The nodes that a runtime never gets to, as an earlier one that they depend on fails for its shapes.
std::vector<bool> nodes_behind_faults(const Index& index, const FactTables& tables) {
  std::vector<bool> is_behind(index.nodes().size());
  std::vector<NodeId> waiting;
  for (const auto& [node, findings] : tables.findings) {
    if (index.graph_of(node) == main_graph && std::ranges::any_of(findings, &Finding::stops_run))
      waiting.push_back(node);
  }
  while (tables.findings.size() > 1 && !waiting.empty()) {
    const NodeId node = waiting.back();
    waiting.pop_back();
    for (const ValueId output : index.outputs(node)) {
      for (const Use use : index.uses(output)) {
        // Going only forward, a fault on a loop cannot hide itself.
        if (use.node <= node || is_behind[use.node.index()]) continue;
        is_behind[use.node.index()] = true;
        waiting.push_back(use.node);
      }
    }
  }
  return is_behind;
}

/// The first call from one of these functions to another of them.
NodeId first_call_among(const Index& index, const OpTable& ops, std::span<const Function* const> functions) {
  for (GraphId graph = index.body_of(*functions.front()); index.graphs().contains(graph);
       graph = GraphId(graph.index() + 1)) {
    for (const NodeId node : index[graph].nodes) {
      if (ops[node].callee != nullptr && std::ranges::binary_search(functions, ops[node].callee)) return node;
    }
  }
  return {};
}

void report_endless_calls(const Index& index, const OpTable& ops, std::vector<Diagnostic>& found) {
  for (const std::vector<const Function*>& functions : ops.recursions()) {
    const NodeId call = first_call_among(index, ops, functions);
    found.push_back(
        {.code = Code::cycle,
         .at = at_node(index, call, Part::op),
         .message = fmt::format(
             "{} makes function '{}' call itself{}", describe(index[call]), functions.front()->name,
             functions.size() > 1 ? fmt::format(" through {} more", functions.size() - 1) : ""),
         .help = "Functions are expanded in place, so none may be recursive."});
  }
  const auto too_deep = std::ranges::find_if(ops.functions(), [&](const Function* function) {
    return ops.call_depth(*function) > limits::call_depth;
  });
  if (too_deep == ops.functions().end()) return;
  found.push_back({.code = Code::unreadable_model,
                   .at = {.graph = index.body_of(**too_deep)},
                   .message = fmt::format("calls from function '{}' nest deeper than the limit of {}",
                                          (*too_deep)->name, limits::call_depth)});
}

}  // namespace

void report_findings(const Analysis& analysis, const Inference& inference, std::vector<Diagnostic>& found) {
  const Index& index = analysis.index();
  Provenance provenance(analysis);
  const bool at_given_sizes = !analysis.options().input_shapes.empty() || !analysis.options().dims.empty();
  const std::vector<bool> is_for_some_sizes = graphs_for_some_sizes(index, inference.tables);
  // A size that does not fit one layer seldom fits the later ones, but it is one fault.
  const std::vector<bool> is_behind =
      at_given_sizes ? nodes_behind_faults(index, inference.tables) : std::vector<bool>(index.nodes().size());
  for (const auto& [node, findings] : inference.tables.findings) {
    const Mode reach =
        is_behind[node.index()] ? Mode::untaken : reach_of(index, inference.tables, index.graph_of(node));
    for (const Finding& finding : findings) {
      if (finding.depends_on_shapes && reach == Mode::untaken) continue;
      Diagnostic& diagnostic = found.emplace_back(place(index, node, finding, provenance));
      if (finding.contradicts_declaration &&
          misstates_scanned_rank(analysis, index.outputs(node)[finding.slot]))
        diagnostic.quirk = {};
      if (finding.fails_in_runtimes && at_given_sizes) diagnostic.severity = Severity::error;
      // A model may well have one branch for these sizes and one for others.
      if (finding.depends_on_shapes && reach == Mode::conditional &&
          (at_given_sizes || is_for_some_sizes[index.graph_of(node).index()])) {
        diagnostic.severity = Severity::warning;
        diagnostic.help = "With these input shapes, the model fails if this branch is taken.";
      }
    }
  }
}

void report_op_problems(const Index& index, const OpTable& ops, std::vector<Diagnostic>& found) {
  if (!index.model().dialect->wiring_rules().functions_are_called) report_endless_calls(index, ops, found);
  if (!ops.has_problems()) return;

  // A warning is about the op, not the node: it is given once, and counts the rest.
  struct Warned {
    std::size_t position;
    std::size_t others = 0;
  };
  std::map<std::pair<std::uint32_t, std::uint32_t>, Warned> warned;
  for (const NodeId node : index.nodes()) {
    const std::optional<OpProblem>& problem = ops[node].problem;
    if (!problem) continue;
    if (problem->severity != Severity::error) {
      const auto [entry, is_first] =
          warned.try_emplace({index[node].domain.id(), index[node].op.id()}, found.size());
      if (!is_first) {
        ++entry->second.others;
        continue;
      }
    }
    found.push_back({.code = problem->code,
                     .severity = problem->severity,
                     .at = at_node(index, node, Part::op),
                     .message = fmt::format("{} {}", describe(index[node]), problem->message),
                     .help = problem->help,
                     .quirk = problem->quirk});
  }
  for (const auto& [op, warning] : warned) {
    if (warning.others > 0)
      found[warning.position].message += fmt::format(" ({} nodes use it)", warning.others + 1);
  }
}

}  // namespace graphlens
