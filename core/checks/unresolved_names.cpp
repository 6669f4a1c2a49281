#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <unordered_map>
#include <utility>

#include "core/diagnostics/check.h"
#include "core/index/labels.h"
#include "core/support/spelling.h"

namespace graphlens {
namespace {

class Explainer {
 public:
  Explainer(const Index& index, const Task& task) : index_(index), task_(task) {}

  /// Adds why the name is not there, and returns what was probably meant. `reader` is nothing for a graph's
  /// output.
  ValueId explain(Diagnostic& diagnostic, GraphId graph, NodeId reader, Name name) {
    const auto port = index_.port_named(name.text());
    if (const NodeId producer = port ? node_named(graph, port->node) : NodeId()) {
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
    if (const ValueId elsewhere = index_.graphs().size() > 1 && index_.rules().subgraphs_see_outer_values
                                      ? index_.find_value(name.text())
                                      : ValueId()) {
      diagnostic.message +=
          fmt::format(", which exists only in another scope, {}", path_of(index_, index_[elsewhere].graph));
      diagnostic.related.push_back(definition_of(index_, elsewhere));
      diagnostic.help =
          "A graph sees its own values and those of the graphs around it. Pass the value on through inputs "
          "or outputs.";
      return {};
    }
    diagnostic.message += ", which nothing produces";
    const ValueId meant = nearest_value(graph, reader, name);
    if (meant) {
      diagnostic.message += fmt::format("; did you mean '{}'?", index_[meant].name);
      diagnostic.related.push_back(definition_of(index_, meant));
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
    task_.throw_if_cancelled();
    const auto [entry, is_new] = node_names_.try_emplace(graph);
    if (is_new) {
      for (const NodeId node : index_[graph].nodes) entry->second.add(index_[node].name.text(), node.index());
    }
    Speller speller(name.text());
    for (const auto& word : entry->second.candidates(name.text())) speller.consider(word.text);
    return speller.nearest().empty() ? NodeId() : node_named(graph, speller.nearest().front());
  }

 private:
  Dictionary& value_names(GraphId graph, bool is_read) {
    const auto [entry, is_new] = value_names_.try_emplace({graph, is_read});
    if (!is_new) return entry->second;
    for (const ValueId value : index_[graph].values) {
      if ((index_[value].reads > 0) == is_read) entry->second.add(index_[value].name.text(), value.index());
    }
    return entry->second;
  }

  [[nodiscard]] bool may_read(NodeId reader, ValueId value) const {
    const NodeId producer = index_[value].producer;
    if (!reader || !producer) return true;
    return index_.rules().nodes_must_be_sorted ? producer < reader : producer != reader;
  }

  /// Among the values in scope. One that nothing reads has probably missing its reader, so it wins over a
  /// closer one.
  ValueId nearest_value(GraphId graph, NodeId reader, Name name) {
    task_.throw_if_cancelled();
    for (const bool is_read : {false, true}) {
      Speller speller(name.text());
      ValueId meant;
      for (auto [scope, before] = std::pair(graph, reader); scope;
           before = index_[scope].owner, scope = index_[scope].parent) {
        for (const auto& word : value_names(scope, is_read).candidates(name.text())) {
          if (may_read(before, ValueId(word.id)) && speller.consider(word.text)) meant = ValueId(word.id);
        }
        if (!reader || !index_.rules().subgraphs_see_outer_values) break;
      }
      if (meant) return meant;
    }
    return {};
  }

  const Index& index_;
  const Task& task_;
  std::map<GraphId, std::unordered_map<std::string_view, NodeId>> nodes_;
  std::map<GraphId, Dictionary> node_names_;
  std::map<std::pair<GraphId, bool>, Dictionary> value_names_;
};

/// A missing name gets one diagnostic in each graph. Its further readers there become notes.
class MissingNames {
 public:
  explicit MissingNames(std::vector<Diagnostic>& found) : found_(found) {}

  /// If it returns false, the caller must add the diagnostic for this name next.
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

void check_inputs(const Index& index, Explainer& explainer, MissingNames& missing,
                  std::vector<Diagnostic>& found) {
  for (const auto [node, slot] : index.unresolved_inputs()) {
    const Name name = index[node].inputs[slot];
    const GraphId graph = index.graph_of(node);
    const auto port = index.port_named(name.text());
    const bool lacks_node = port && !explainer.node_named(graph, port->node);
    if (missing.is_reported(index, lacks_node ? port->node : name.text(),
                            at_node(index, node, Part::input, slot)))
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

void check_control_inputs(const Index& index, NodeId node, Explainer& explainer, MissingNames& missing,
                          std::vector<Diagnostic>& found) {
  const auto before = index.control_inputs(node);
  for (std::size_t slot = 0; slot < before.size(); ++slot) {
    if (before[slot]) continue;
    const Anchor at = at_node(index, node, Part::control_input, slot);
    // A function's body may wait for an argument.
    if (std::ranges::contains(index[at.graph].graph->inputs, at.value, &Declaration::name)) continue;
    if (missing.is_reported(index, at.value.text(), at)) continue;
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

/// Not in the main graph, whose list also holds hints that may be stale, such as the members of a collection.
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
      diagnostic.related.push_back(definition_of(index, value));
      diagnostic.help = "A subgraph must produce what it returns. Pass the value through an Identity node.";
    } else {
      explainer.explain(diagnostic, graph, {}, name);
    }
  }
}

void check_unresolved_names(const CheckContext& context) {
  const auto& [analysis, index, task, found] = context;
  Explainer explainer(index, task);
  MissingNames missing(found);
  check_inputs(index, explainer, missing, found);
  if (index.has_control_inputs()) {
    for (const NodeId node : index.nodes()) check_control_inputs(index, node, explainer, missing, found);
  }
  for (const GraphId graph : index.graphs()) {
    check_outputs(index, graph, explainer, found);
    check_kept_nodes(index, graph, found);
  }
  check_signatures(index, explainer, found);
}

}  // namespace

// One search explains both codes.
constexpr Check checks::unresolved_input{
    .summary = "A node reads a value that nothing provides.",
    .meaning =
        "Each input of a node must name a graph input, an initializer or a node's output, in the "
        "node's graph or in one around it. A subgraph's values cannot be seen from outside it. The "
        "usual causes are a value renamed in only some places, and a producer that was cut away. A "
        "control input must name a node of the same graph.",
    .example = R"(
main (float[4] x, float[4] bias) => (float[4] y) {
  h = Mul(x, bias)
  y = Add(h, bais)
}
)",
    .fault = "bais",
    .mend = "bias",
    .cure =
        "Read the value that was meant, which the message suggests if a name is close. Otherwise "
        "restore the producer, or make the value a graph input.",
    .run = check_unresolved_names};

constexpr Check checks::unresolved_output{
    .summary = "A graph returns a value that it does not produce.",
    .meaning =
        "Each output of a graph must name one of that graph's own values. A branch or a loop body "
        "cannot return a value of the graph around it directly.",
    .example = R"(
main (float[4] x) => (float[4] y, float[4] probs) {
  y = Relu(x)
  prob = Softmax(y)
}
)",
    .fault = "prob =",
    .mend = "probs =",
    .cure =
        "Give the output the name that its producer writes. To return an outer value from a subgraph, "
        "pass it through an Identity node there."};

}  // namespace graphlens
