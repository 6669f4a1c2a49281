#include "core/diff/comparison.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "core/diff/details.h"
#include "core/index/labels.h"
#include "core/ops/dialect.h"
#include "core/text/literals.h"

namespace graphlens::diff {
namespace {

bool same_names(const Node& a, const Node& b) {
  return &a == &b || (same_name(a.name, b.name) && std::ranges::equal(a.inputs, b.inputs, same_name) &&
                      std::ranges::equal(a.outputs, b.outputs, same_name));
}

/// How a node's line shows these details. A weight has a line of its own.
LineState state_of(const std::vector<Detail>& details, LineState otherwise) {
  LineState state = otherwise;
  for (const Detail& detail : details) {
    if (detail.aspect == "weight") continue;
    const bool is_on_the_line =
        !detail.aspect.ends_with("-port") && detail.aspect != "device" && detail.aspect != "stream";
    if (is_on_the_line && detail.before != detail.after) return LineState::different;
    if (detail.aspect == "attribute" || !is_on_the_line) state = LineState::different_invisibly;
  }
  return state;
}

/// For each paired entry, its rank in the old order, where that is not its rank in the new.
Positions changed_ranks(const Positions& positions) {
  std::vector<std::uint32_t> sorted;
  for (const auto& position : positions) {
    if (position) sorted.push_back(*position);
  }
  std::ranges::sort(sorted);
  Positions changed(positions.size());
  std::size_t rank = 0;
  for (std::size_t i = 0; i < positions.size(); ++i) {
    if (positions[i] && positions[i] != sorted[rank++]) changed[i] = positions[i];
  }
  return changed;
}

class Comparer {
 public:
  Comparer(const Sides& sides, const Matching& matching, const TextView& old_view, const TextView& new_view)
      : sides_(sides),
        before_(sides.before.index()),
        after_(sides.after.index()),
        matching_(matching),
        old_view_(old_view),
        new_view_(new_view) {}

  Comparison run() {
    result_.alignment.resize(new_view_.line_count() + 1);
    compare_models();
    for (const GraphId graph : before_.graphs()) {
      if (!matching_.graphs.after(graph)) note_unpaired_graph(before_, graph, Verb::removed);
    }
    for (const GraphId graph : after_.graphs()) {
      if (const GraphId partner = matching_.graphs.before(graph)) {
        compare_graphs({partner, graph});
      } else {
        note_unpaired_graph(after_, graph, Verb::added);
      }
    }
    list_unpaired_nodes();
    compare_value_names();
    return std::move(result_);
  }

 private:
  struct Graphs {
    GraphId before;
    GraphId after;
  };

  void note(Subject subject, Verb verb, std::string_view name, GraphId graph,
            std::vector<Detail> details = {}) {
    if (verb == Verb::changed && details.empty()) return;
    result_.diff.others.push_back({subject, verb, std::string(name), graph, std::move(details)});
  }

  void align(Line old_line, Line new_line, LineState state) {
    result_.alignment[new_view_.number_of(new_line)] = {old_view_.number_of(old_line), state};
  }

  /// For the few lines whose text tells whether anything but names differs.
  void align_by_text(Line old_line, Line new_line, bool differs) {
    std::string old_text;
    std::string new_text;
    append_line(sides_.before.analysis(), old_line, old_text);
    append_line(sides_.after.analysis(), new_line, new_text);
    const LineState unequal = differs ? LineState::different : LineState::renamed;
    align(old_line, new_line, old_text == new_text ? LineState::same : unequal);
  }

  void compare_opsets(std::span<const OpsetImport> before, std::span<const OpsetImport> after,
                      Graphs graphs) {
    std::map<std::string_view, Detail> versions;
    for (const OpsetImport& opset : before)
      versions[opset.domain.text()].before = fmt::to_string(opset.version);
    for (const OpsetImport& opset : after)
      versions[opset.domain.text()].after = fmt::to_string(opset.version);
    for (auto& [domain, detail] : versions) {
      detail.aspect = "version";
      if (!detail.after) {
        note(Subject::opset, Verb::removed, domain, graphs.before, {detail});
      } else if (detail.before != detail.after) {
        note(Subject::opset, detail.before ? Verb::changed : Verb::added, domain, graphs.after, {detail});
      }
    }
  }

  void compare_signatures(const Model& before, const Model& after) {
    std::map<std::string, Detail> entries;
    const auto list = [&](const Model& model, std::optional<std::string> Detail::* side) {
      for (const ModelSignature& signature : model.signatures) {
        for (const auto* ports : {&signature.inputs, &signature.outputs}) {
          for (const Declaration& port : *ports) {
            const std::string key = fmt::format("{} {} {}", signature.name,
                                                ports == &signature.inputs ? "input" : "output", port.alias);
            entries[key].*side = spell_type(type_of(port.type));
          }
        }
      }
    };
    list(before, &Detail::before);
    list(after, &Detail::after);
    std::vector<Detail> details;
    for (const auto& [key, entry] : entries) {
      if (entry.before != entry.after) details.push_back({"signature", key, entry.before, entry.after});
    }
    note(Subject::model, Verb::changed, {}, {}, std::move(details));
  }

  void compare_models() {
    const Model& before = before_.model();
    const Model& after = after_.model();
    std::vector<Detail> details;
    if (before.dialect->name() != after.dialect->name()) {
      details.push_back(
          {"format", {}, std::string(before.dialect->name()), std::string(after.dialect->name())});
    }
    if (before.ir_version != after.ir_version) {
      details.push_back({"version", {}, fmt::to_string(before.ir_version), fmt::to_string(after.ir_version)});
    }
    note(Subject::model, Verb::changed, {}, {}, std::move(details));
    compare_opsets(before.opsets, after.opsets, {});
    compare_signatures(before, after);
    align_by_text({}, {}, !result_.diff.others.empty());
  }

  /// Only functions are listed: an unpaired subgraph is implied by its unpaired owner.
  void note_unpaired_graph(const Index& index, GraphId graph, Verb verb) {
    if (!index[graph].parent) note(Subject::function, verb, path_of(index, graph), graph);
  }

  void compare_graphs(Graphs graphs) {
    const GraphEntry& before = before_[graphs.before];
    const GraphEntry& after = after_[graphs.after];
    const std::size_t noted = result_.diff.others.size();
    if (!after.parent && after.function != nullptr) {
      note(Subject::function, Verb::changed, path_of(after_, graphs.after), graphs.after,
           attribute_details(sides_, before.function->parameters, after.function->parameters));
      compare_opsets(before.function->opsets, after.function->opsets, graphs);
    }
    align_by_text({LineKind::graph, graphs.before}, {LineKind::graph, graphs.after},
                  result_.diff.others.size() > noted);
    compare_order(graphs);
    compare_inputs(graphs);
    compare_weights(graphs);
    for (const NodeId node : after.nodes) {
      if (const NodeId partner = matching_.nodes.before(node)) compare_nodes(partner, node);
    }
    compare_outputs(graphs);
  }

  void compare_order(Graphs graphs) {
    const bool was_unsorted = before_[graphs.before].has_back_edges;
    if (was_unsorted == after_[graphs.after].has_back_edges ||
        !after_.model().dialect->wiring_rules().nodes_must_be_sorted) {
      return;
    }
    result_.order_matters = true;
    note(Subject::graph, Verb::changed, path_of(after_, graphs.after), graphs.after,
         {{"order", {}, was_unsorted ? "unsorted" : "sorted", was_unsorted ? "sorted" : "unsorted"}});
  }

  /// Notes the entries of two lists that have no partner, and calls `compare` with the positions of the
  /// others.
  template <class Record, class Compare>
  void compare_lists(Subject subject, Graphs graphs, std::vector<const Record*> Graph::* list,
                     const Positions& positions, Compare compare) {
    const auto& before = before_[graphs.before].graph->*list;
    const auto& after = after_[graphs.after].graph->*list;
    std::vector<bool> is_kept(before.size());
    for (const auto& position : positions) {
      if (position) is_kept[*position] = true;
    }
    for (std::size_t i = 0; i < before.size(); ++i) {
      if (!is_kept[i]) note(subject, Verb::removed, before[i]->name.text(), graphs.before);
    }
    for (std::uint32_t i = 0; i < after.size(); ++i) {
      if (const auto old_position = positions[i]) {
        note(subject, Verb::changed, after[i]->name.text(), graphs.after, compare(*old_position, i));
      } else {
        note(subject, Verb::added, after[i]->name.text(), graphs.after);
      }
    }
  }

  [[nodiscard]] Positions positions_by_value(GraphId old_graph, std::span<const ValueId> before,
                                             std::span<const ValueId> after) const {
    // Inputs and weights come first among a graph's values.
    const GraphEntry& entry = before_[old_graph];
    Positions old_positions(entry.inputs.size() + entry.graph->initializers.size());
    for (std::uint32_t i = 0; i < before.size(); ++i) old_positions[entry.values.position_of(before[i])] = i;
    Positions positions(after.size());
    for (std::size_t i = 0; i < after.size(); ++i) {
      const ValueId partner = matching_.values.before(after[i]);
      if (entry.values.contains(partner) && entry.values.position_of(partner) < old_positions.size()) {
        positions[i] = old_positions[entry.values.position_of(partner)];
      }
    }
    return positions;
  }

  /// Compares an input or an output. Declared types count only in the main graph, where callers depend on
  /// them.
  std::vector<Detail> compare_ports(Subject subject, const Declaration& before, const Declaration& after,
                                    GraphId graph) {
    if (graph != main_graph) return {};
    if (!same_name(before.name, after.name)) {
      result_.diff.cosmetics.renamed_ports.push_back({subject, before.name, after.name});
    }
    const Type old_type = type_of(before.type);
    const Type new_type = type_of(after.type);
    const bool differs = subject == Subject::input ? format_as(old_type) != format_as(new_type)
                                                   : sides_.differ(old_type, new_type);
    if (!differs) return {};
    return {{"type", {}, spell_type(old_type), spell_type(new_type)}};
  }

  void compare_inputs(Graphs graphs) {
    const GraphEntry& before = before_[graphs.before];
    const GraphEntry& after = after_[graphs.after];
    const Positions positions = positions_by_value(graphs.before, before.inputs, after.inputs);
    Positions required = positions;
    for (std::size_t i = 0; i < required.size(); ++i) {
      if (after_[after.inputs[i]].initializer != nullptr) required[i].reset();
    }
    const Positions moved = changed_ranks(required);
    compare_lists(Subject::input, graphs, &Graph::inputs, positions, [&](std::uint32_t i, std::uint32_t j) {
      auto details =
          compare_ports(Subject::input, *before.graph->inputs[i], *after.graph->inputs[j], graphs.after);
      const Type& old_type = sides_.before.analysis().type(before.inputs[i]);
      const Type& new_type = sides_.after.analysis().type(after.inputs[j]);
      align_by_text({LineKind::input, graphs.before, i}, {LineKind::input, graphs.after, j},
                    !details.empty() || sides_.differ(old_type, new_type));
      if (moved[j]) details.push_back(note_move(i, j));
      return details;
    });
  }

  void compare_outputs(Graphs graphs) {
    const GraphEntry& before = before_[graphs.before];
    const GraphEntry& after = after_[graphs.after];
    const Positions& positions = matching_.outputs[graphs.after];
    const Positions moved = changed_ranks(positions);
    compare_lists(Subject::output, graphs, &Graph::outputs, positions, [&](std::uint32_t i, std::uint32_t j) {
      const Declaration& old_output = *before.graph->outputs[i];
      const Declaration& new_output = *after.graph->outputs[j];
      auto details = compare_ports(Subject::output, old_output, new_output, graphs.after);
      if (!same_source(matching_, before.outputs[i], old_output.name, after.outputs[j], new_output.name)) {
        details.push_back(
            {"source", {}, source_of(before_, before.outputs[i]), source_of(after_, after.outputs[j])});
      }
      const bool is_retyped = sides_.differ(output_type(sides_.before.analysis(), graphs.before, i),
                                            output_type(sides_.after.analysis(), graphs.after, j));
      align_by_text({LineKind::output, graphs.before, i}, {LineKind::output, graphs.after, j},
                    !details.empty() || is_retyped);
      if (moved[j]) details.push_back(note_move(i, j));
      return details;
    });
  }

  Detail note_move(std::uint32_t old_position, std::uint32_t new_position) {
    result_.order_matters = true;
    return {"position", {}, fmt::to_string(old_position), fmt::to_string(new_position)};
  }

  static std::optional<std::string> source_of(const Index& index, ValueId value) {
    if (!value) return std::nullopt;
    return index[value].producer ? describe(index[index[value].producer])
                                 : spell_name(index[value].name.text());
  }

  void compare_weights(Graphs graphs) {
    const Positions positions = positions_by_value(graphs.before, sides_.before.weights_of(graphs.before),
                                                   sides_.after.weights_of(graphs.after));
    compare_lists(
        Subject::weight, graphs, &Graph::initializers, positions, [&](std::uint32_t i, std::uint32_t j) {
          const Tensor& before = *before_[graphs.before].graph->initializers[i];
          const Tensor& after = *after_[graphs.after].graph->initializers[j];
          std::vector<Detail> details;
          LineState state = same_name(before.name, after.name) ? LineState::same : LineState::renamed;
          if (sides_.differ(before, after)) {
            result_.has_reused_name = true;
            const bool is_retyped = type_hash(before) != type_hash(after);
            details.push_back(
                {is_retyped ? "type" : "values", {}, spell_tensor(before), spell_tensor(after)});
            state =
                details[0].before == details[0].after ? LineState::different_invisibly : LineState::different;
          } else {
            count_if_uncompared(before, after);
          }
          align({LineKind::weight, graphs.before, i}, {LineKind::weight, graphs.after, j}, state);
          return details;
        });
  }

  void count_if_uncompared(const Tensor& before, const Tensor& after) {
    if (sides_.before.has_digest(before) && sides_.after.has_digest(after)) return;
    ++result_.diff.uncompared.count;
    result_.diff.uncompared.bytes += raw_size(after).value_or(0);
  }

  void count_uncompared_attributes(const Node& before, const Node& after) {
    for (const Attribute& attribute : after.attributes) {
      if (attribute.tensors().empty()) continue;
      const Attribute* partner = before.attribute(attribute.name.text());
      if (partner == nullptr || sides_.differ(*partner, attribute)) continue;
      for (std::size_t i = 0; i < attribute.tensors().size(); ++i) {
        count_if_uncompared(*partner->tensors()[i], *attribute.tensors()[i]);
      }
    }
  }

  void compare_nodes(NodeId old_node, NodeId new_node) {
    const Node& before = before_[old_node];
    const Node& after = after_[new_node];
    if (!same_name(before.name, after.name)) ++result_.diff.cosmetics.renamed_nodes;
    count_uncompared_attributes(before, after);

    std::vector<Detail> details = node_details(sides_, matching_, old_node, new_node);
    LineState state = same_names(before, after) ? LineState::same : LineState::renamed;
    if (!details.empty()) {
      details.append_range(type_details(sides_, old_node, new_node));
      state = state_of(details, state);
      result_.diff.changed.push_back({old_node, new_node, std::move(details)});
    } else if (is_retyped(sides_, old_node, new_node)) {
      ++result_.diff.retyped;
      state = LineState::different;
    }
    align(line_of(before_, old_node), line_of(after_, new_node), state);
  }

  /// A function that came or went is listed as one thing.
  void list_unpaired_nodes() {
    const auto root_of = [](const Index& index, NodeId node) {
      const Function* function = index[index.graph_of(node)].function;
      return function != nullptr && !function->is_detached_graph ? index.body_of(*function) : main_graph;
    };
    for (const NodeId node : before_.nodes()) {
      result_.diff.successors.add(matching_.nodes.after(node));
      if (!matching_.nodes.after(node) && matching_.graphs.after(root_of(before_, node))) {
        result_.diff.removed.push_back(node);
      }
    }
    for (const NodeId node : after_.nodes()) {
      if (!matching_.nodes.before(node) && matching_.graphs.before(root_of(after_, node))) {
        result_.diff.added.push_back(node);
      }
    }
  }

  void compare_value_names() {
    for (const ValueId value : after_.values()) {
      const ValueId partner = matching_.values.before(value);
      if (!partner || after_[value].name.empty() || before_[partner].name.empty()) continue;
      if (!same_name(before_[partner].name, after_[value].name)) {
        ++result_.diff.cosmetics.renamed_values;
      } else if (after_[value].producer && !matching_.nodes.before(after_[value].producer)) {
        result_.has_reused_name = true;
      }
    }
  }

  const Sides& sides_;
  const Index& before_;
  const Index& after_;
  const Matching& matching_;
  const TextView& old_view_;
  const TextView& new_view_;
  Comparison result_;
};

}  // namespace

Comparison compare(const Sides& sides, const Matching& matching, const TextView& old_view,
                   const TextView& new_view) {
  return Comparer(sides, matching, old_view, new_view).run();
}

}  // namespace graphlens::diff
