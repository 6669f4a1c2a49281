#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <unordered_map>
#include <utility>

#include "core/checks/checks.h"
#include "core/index/labels.h"
#include "core/ir/port_name.h"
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
    if (const NodeId producer =
            index_.values_are_ports() ? node_named(graph, split_port(name.text()).node) : NodeId()) {
      const std::size_t count = index_.outputs(producer).size();
      diagnostic.message +=
          fmt::format(", but {} has {} output{}", describe(index_[producer]),
                      count == 0 ? "no" : fmt::format("only {}", count), count == 1 ? "" : "s");
      diagnostic.related.push_back(
          {at_node(index_, producer), fmt::format("'{}' is defined here", index_[producer].name)});
      diagnostic.help = count == 0 ? "To wait for a node that has no outputs, use a control input."
                                   : "Outputs are counted from 0.";
      return {};
    }
    if (const ValueId elsewhere = index_.graphs().size() > 1 && !index_.values_are_ports()
                                      ? index_.find_value(name.text())
                                      : ValueId()) {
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

  NodeId node_named(GraphId graph, std::string_view name) {
    const auto [scope, is_new] = nodes_.try_emplace(graph);
    if (is_new) {
      for (const NodeId node : index_[graph].nodes) scope->second.emplace(index_[node].name.text(), node);
    }
    const auto found = scope->second.find(name);
    return found != scope->second.end() ? found->second : NodeId();
  }

  NodeId nearest_node(GraphId graph, Name name) {
    const IdRange<NodeId> nodes = index_[graph].nodes;
    if (comparisons_left_ < nodes.size()) return {};
    comparisons_left_ -= nodes.size();
    Speller speller(name.text());
    for (const NodeId node : nodes) speller.consider(index_[node].name.text());
    return speller.nearest().empty() ? NodeId() : node_named(graph, speller.nearest().front());
  }

 private:
  template <class Visit>
  void for_each_in_scope(GraphId graph, NodeId reader, const Visit& visit) const {
    for (auto [scope, before] = std::pair(graph, reader); scope;
         before = index_[scope].owner, scope = index_[scope].parent) {
      for (const ValueId value : index_[scope].values) {
        const ValueEntry& entry = index_[value];
        if (before && entry.producer && entry.producer >= before && !index_.values_are_ports()) break;
        if (before && entry.producer == before) continue;
        visit(value);
      }
      if (!reader || index_.values_are_ports()) break;
    }
  }

  /// Among the values in scope. One that nothing reads has probably lost its reader, so it wins over a closer
  /// one.
  ValueId nearest_value(GraphId graph, NodeId reader, Name name) {
    if (comparisons_left_ < index_.values().size()) return {};
    comparisons_left_ -= index_.values().size();
    for (const bool unread_only : {true, false}) {
      Speller speller(name.text());
      const auto for_each_candidate = [&](auto visit) {
        for_each_in_scope(graph, reader, [&](ValueId value) {
          if ((index_[value].reads == 0) == unread_only) visit(value);
        });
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
  std::map<GraphId, std::unordered_map<std::string_view, NodeId>> nodes_;
  /// Keeps a huge graph with many dangling names from taking quadratic time; later ones get no suggestion.
  std::size_t comparisons_left_ = 20'000'000;
};

/// A name that is lost is one fault in each graph that reads it, however many nodes there do.
class LostNames {
 public:
  explicit LostNames(std::vector<Diagnostic>& found) : found_(found) {}

  /// If not, the next diagnostic must be the one for this name.
  bool is_reported(const Index& index, std::string_view name, const Anchor& at) {
    const auto [first, is_new] = reported_.try_emplace({at.graph, name}, found_.size());
    if (is_new) return false;
    constexpr std::size_t most_readers = 20;
    std::vector<Note>& related = found_[first->second].related;
    if (related.size() < most_readers) {
      related.push_back({at, fmt::format("{} {} it too", describe(index[at.node]),
                                         at.part == Part::input ? "reads" : "waits for")});
    }
    return true;
  }

 private:
  std::vector<Diagnostic>& found_;
  std::map<std::pair<GraphId, std::string_view>, std::size_t> reported_;
};

void check_inputs(const Index& index, Explainer& explainer, LostNames& lost, std::vector<Diagnostic>& found) {
  for (const auto [node, slot] : index.unresolved_inputs()) {
    const Name name = index[node].inputs[slot];
    const GraphId graph = index.graph_of(node);
    const std::string_view producer = split_port(name.text()).node;
    const bool lacks_node = index.values_are_ports() && !explainer.node_named(graph, producer);
    if (lost.is_reported(index, lacks_node ? producer : name.text(), at_node(index, node, Part::input, slot)))
      continue;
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

void check_control_inputs(const Index& index, NodeId node, Explainer& explainer, LostNames& lost,
                          std::vector<Diagnostic>& found) {
  const auto before = index.control_inputs(node);
  for (std::size_t slot = 0; slot < before.size(); ++slot) {
    if (before[slot]) continue;
    const Anchor at = at_node(index, node, Part::control_input, slot);
    // A function's body may wait for an argument.
    if (std::ranges::contains(index[at.graph].graph->inputs, at.value, &Declaration::name)) continue;
    if (lost.is_reported(index, at.value.text(), at)) continue;
    Diagnostic& diagnostic = found.emplace_back(
        Diagnostic{.code = Code::unresolved_input,
                   .at = at,
                   .message = fmt::format("{} must run after '{}', but no node has that name",
                                          describe(index[node]), at.value)});
    if (const NodeId meant = explainer.nearest_node(at.graph, at.value); meant && meant != node) {
      diagnostic.message += fmt::format("; did you mean '{}'?", index[meant].name);
      diagnostic.related.push_back(
          {at_node(index, meant), fmt::format("'{}' is defined here", index[meant].name)});
    }
  }
}

void check_signatures(const Index& index, Explainer& explainer, std::vector<Diagnostic>& found) {
  for (const ModelSignature& signature : index.model().signatures) {
    for (const auto* entries : {&signature.inputs, &signature.outputs}) {
      const bool is_input = entries == &signature.inputs;
      for (const Declaration& entry : *entries) {
        if (index.value_of(entry)) continue;
        Diagnostic& diagnostic = found.emplace_back(Diagnostic{
            .code = is_input ? Code::unresolved_input : Code::unresolved_output,
            .at = {.graph = main_graph, .value = entry.name},
            .message = fmt::format("{} '{}' of signature '{}' is '{}'", is_input ? "input" : "output",
                                   entry.alias, signature.name, entry.name)});
        explainer.explain(diagnostic, main_graph, {}, entry.name);
      }
    }
  }
}

/// The main graph's may be mere notes, such as the members of a collection.
void check_kept_nodes(const Index& index, GraphId graph, std::vector<Diagnostic>& found) {
  const GraphEntry& entry = index[graph];
  for (std::size_t slot = 0; graph != main_graph && slot < entry.kept_nodes.size(); ++slot) {
    if (entry.kept_nodes[slot]) continue;
    const Name name = entry.graph->kept_nodes[slot];
    found.push_back({.code = Code::unresolved_output,
                     .at = {.graph = graph, .value = name},
                     .message = fmt::format("graph {} must run '{}', but no node has that name",
                                            path_of(index, graph), name)});
  }
}

void check_outputs(const Index& index, GraphId graph, Explainer& explainer, std::vector<Diagnostic>& found) {
  const GraphEntry& entry = index[graph];
  for (std::uint32_t slot = 0; slot < entry.outputs.size(); ++slot) {
    const ValueId value = entry.outputs[slot];
    if (value && index[value].graph == graph) continue;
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
  LostNames lost(found);
  check_inputs(index, explainer, lost, found);
  if (index.has_control_inputs()) {
    for (const NodeId node : index.nodes()) check_control_inputs(index, node, explainer, lost, found);
  }
  for (const GraphId graph : index.graphs()) {
    check_outputs(index, graph, explainer, found);
    check_kept_nodes(index, graph, found);
  }
  check_signatures(index, explainer, found);

  if (index[main_graph].outputs.empty() && index.model().dialect->wiring_rules().main_graph_needs_outputs) {
    found.push_back({.code = Code::no_outputs,
                     .at = {.graph = main_graph},
                     .message = "the main graph has no outputs, so nothing can be fetched from it",
                     .help = "List the values that the model is to return as the graph's outputs."});
  }
}

}  // namespace graphlens
