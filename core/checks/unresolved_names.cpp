#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <utility>

#include "core/checks/checks.h"
#include "core/index/labels.h"
#include "core/ops/dialect.h"
#include "core/support/spelling.h"

namespace graphlens {
namespace {

class Explainer {
 public:
  explicit Explainer(const Index& index) : index_(index) {}

  /// Adds why the name is not there, and returns what was probably meant. `reader` is nothing for a graph's
  /// output.
  ValueId explain(Diagnostic& diagnostic, GraphId graph, NodeId reader, Name name) {
    if (const ValueId elsewhere = index_.graphs().size() > 1 ? index_.find_value(name.text()) : ValueId()) {
      diagnostic.message +=
          fmt::format(", which exists only in another scope, {}", path_of(index_, index_[elsewhere].graph));
      diagnostic.related.push_back({at_value(index_, elsewhere), fmt::format("'{}' is defined here", name)});
      diagnostic.help =
          "A graph sees its own values and those of the graphs around it. Pass the value on through inputs "
          "or outputs.";
      return {};
    }
    diagnostic.message += ", which nothing produces";
    const ValueId meant = nearest_value(graph, reader, name);
    if (meant) {
      diagnostic.message += fmt::format("; did you mean '{}'?", index_[meant].name);
      diagnostic.related.push_back(
          {at_value(index_, meant), fmt::format("'{}' is defined here", index_[meant].name)});
    }
    return meant;
  }

 private:
  /// Among the values in scope. One that nothing reads has probably lost its reader, so it wins over a closer
  /// one.
  ValueId nearest_value(GraphId graph, NodeId reader, Name name) {
    if (comparisons_left_ < index_.values().size()) return {};
    comparisons_left_ -= index_.values().size();
    for (const bool unread_only : {true, false}) {
      Speller speller(name.text());
      const auto for_each_candidate = [&](auto visit) {
        for (auto [scope, before] = std::pair(graph, reader); scope;
             before = index_[scope].owner, scope = index_[scope].parent) {
          for (const ValueId value : index_[scope].values) {
            const ValueEntry& entry = index_[value];
            if (before && entry.producer && entry.producer >= before) break;
            if ((entry.reads == 0) == unread_only) visit(value);
          }
          if (!reader) break;
        }
      };
      for_each_candidate([&](ValueId value) { speller.consider(index_[value].name.text()); });
      if (speller.nearest().empty()) continue;
      const char* const nearest = speller.nearest().front().data();
      ValueId meant;
      for_each_candidate([&](ValueId value) {
        if (!meant && index_[value].name.text().data() == nearest) meant = value;
      });
      return meant;
    }
    return {};
  }

  const Index& index_;
  /// Keeps a huge graph with many dangling names from taking quadratic time; later ones get no suggestion.
  std::size_t comparisons_left_ = 20'000'000;
};

void check_inputs(const Index& index, Explainer& explainer, std::vector<Diagnostic>& found) {
  // A name that is lost is one fault in each graph that reads it, however many nodes there do.
  std::map<std::pair<GraphId, std::uint32_t>, std::size_t> reported;
  for (const auto [node, slot] : index.unresolved_inputs()) {
    const Name name = index[node].inputs[slot];
    const GraphId graph = index.graph_of(node);
    const auto [first, is_new] = reported.try_emplace({graph, name.id()}, found.size());
    if (!is_new) {
      constexpr std::size_t most_listed = 20;
      std::vector<Note>& related = found[first->second].related;
      if (related.size() < most_listed)
        related.push_back(
            {at_node(index, node, Part::input, slot), fmt::format("{} reads it too", describe(index[node]))});
      continue;
    }
    Diagnostic& diagnostic = found.emplace_back(
        Diagnostic{.code = Code::unresolved_input,
                   .at = at_node(index, node, Part::input, slot),
                   .message = fmt::format("input {} of {} reads '{}'", slot, describe(index[node]), name)});
    if (const ValueId meant = explainer.explain(diagnostic, graph, node, name)) {
      diagnostic.fixes.push_back({.title = fmt::format("Read '{}'", index[meant].name),
                                  .edit = edit::SetInput{node, slot, index[meant].name}});
    } else if (diagnostic.help.empty()) {
      diagnostic.help =
          "If a node or a weight was removed or renamed, rewire its readers. If the value comes from "
          "outside, make it a graph input.";
    }
  }
}

void check_control_inputs(const Index& index, std::vector<Diagnostic>& found) {
  for (const NodeId node : index.nodes()) {
    const auto before = index.control_inputs(node);
    for (std::size_t slot = 0; slot < before.size(); ++slot) {
      if (before[slot]) continue;
      const Name name = index[node].details->control_inputs[slot];
      found.push_back({.code = Code::unresolved_input,
                       .at = {.part = Part::node, .graph = index.graph_of(node), .node = node, .value = name},
                       .message = fmt::format("{} must run after '{}', but no node has that name",
                                              describe(index[node]), name)});
    }
  }
}

void check_outputs(const Index& index, GraphId graph, Explainer& explainer, std::vector<Diagnostic>& found) {
  const GraphEntry& entry = index[graph];
  for (std::uint32_t slot = 0; slot < entry.outputs.size(); ++slot) {
    const ValueId value = entry.outputs[slot];
    if (value &&
        (index[value].graph == graph || index.model().dialect->wiring_rules().outputs_may_be_outer_values))
      continue;
    const Name name = entry.graph->outputs[slot]->name;
    Diagnostic& diagnostic = found.emplace_back(Diagnostic{
        .code = Code::unresolved_output,
        .at = {.part = Part::graph_output, .graph = graph, .slot = slot, .value = name},
        .message = fmt::format("output {} of graph {} is '{}'", slot, path_of(index, graph), name)});
    if (value) {
      diagnostic.message += ", which belongs to an enclosing graph";
      diagnostic.related.push_back({at_value(index, value), fmt::format("'{}' is defined here", name)});
      diagnostic.help = "A subgraph must produce what it returns. Pass the value through an Identity node.";
    } else {
      explainer.explain(diagnostic, graph, {}, name);
    }
  }
}

}  // namespace

void check_unresolved_names(const Analysis& analysis, std::vector<Diagnostic>& found) {
  const Index& index = analysis.index();
  Explainer explainer(index);
  check_inputs(index, explainer, found);
  if (index.has_control_inputs()) check_control_inputs(index, found);
  for (const GraphId graph : index.graphs()) check_outputs(index, graph, explainer, found);

  if (index[main_graph].outputs.empty() && index.model().dialect->wiring_rules().main_graph_needs_outputs) {
    found.push_back({.code = Code::no_outputs,
                     .at = {.graph = main_graph},
                     .message = "the main graph has no outputs, so nothing can be fetched from it",
                     .help = "List the values that the model is to return as the graph's outputs."});
  }
}

}  // namespace graphlens
