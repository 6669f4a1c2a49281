#include "core/text/line.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/ops/dialect.h"
#include "core/text/literals.h"

namespace graphlens {
namespace {

/// How many items on each side of the focus are kept.
constexpr std::size_t focus_reach = 12;

class LineWriter {
 public:
  LineWriter(const Analysis& analysis, std::string& text, std::vector<Mark>* marks,
             std::optional<std::uint32_t> focus)
      : analysis_(analysis), index_(analysis.index()), text_(text), marks_(marks), focus_(focus) {}

  void write(Line line) {
    switch (line.kind) {
      case LineKind::model: write_model(); break;
      case LineKind::graph: write_graph(index_[line.graph]); break;
      case LineKind::input: write_input(line); break;
      case LineKind::weight: write_weight(line); break;
      case LineKind::node: write_node(index_[line.graph].nodes[line.position]); break;
      case LineKind::output: write_output(line); break;
    }
  }

 private:
  void write_marked(const Anchor& at, std::string_view piece) {
    if (marks_ != nullptr) marks_->push_back({at, text_.size(), text_.size() + piece.size()});
    text_ += piece;
  }

  void write_value(const Anchor& at) { write_marked(at, spell_name(at.value.text())); }

  template <class WriteItem>
  void write_list(std::size_t size, WriteItem write_item) {
    std::size_t first = 0;
    std::size_t end = size;
    if (focus_ && size > 2 * focus_reach) {
      first = std::clamp<std::size_t>(*focus_, focus_reach, size - focus_reach) - focus_reach;
      end = first + (2 * focus_reach);
    }
    if (first > 0) text_ += "..., ";
    for (std::size_t slot = first; slot < end; ++slot) {
      if (slot > first) text_ += ", ";
      write_item(static_cast<std::uint32_t>(slot));
    }
    if (end < size) text_ += ", ...";
  }

  void write_opsets(std::span<const OpsetImport> opsets) {
    for (const OpsetImport& opset : opsets) {
      text_ += index_.rules().has_opsets ? ", opset " : ", version ";
      if (!opset.domain.empty()) text_ += spell_name(opset.domain.text()) + " ";
      text_ += fmt::to_string(opset.version);
    }
  }

  void write_model() {
    const Model& model = analysis_.model();
    text_ += fmt::format("model {}", model.dialect->name());
    if (model.ir_version != 0) text_ += fmt::format(", ir {}", model.ir_version);
    write_opsets(model.opsets);
  }

  void write_function(const Function& function) {
    text_ += "function " + spell_op(function.domain, function.name, function.overload);
    if (!function.parameters.empty()) {
      text_ += '(';
      write_list(function.parameters.size(), [&](std::uint32_t slot) {
        const Attribute& parameter = function.parameters[slot];
        text_ += spell_name(parameter.name.text());
        if (parameter.type.kind != AttributeKind::undefined) text_ += "=" + spell_value(parameter);
      });
      text_ += ')';
    }
    if (index_.rules().has_opsets) write_opsets(function.opsets);
  }

  void write_graph(const GraphEntry& entry) {
    if (!entry.parent && entry.function != nullptr && !entry.function->is_detached_graph) {
      write_function(*entry.function);
      return;
    }
    if (entry.attribute != nullptr) text_ += spell_name(entry.attribute->name.text()) + " = ";
    text_ += "graph";
    if (!entry.graph->name.empty()) text_ += " " + spell_name(entry.graph->name.text());
  }

  void write_declaration(std::string_view keyword, Part part, Line line, Name name, std::string_view type) {
    text_ += keyword;
    write_value({.part = part, .graph = line.graph, .slot = line.position, .value = name});
    text_ += ": ";
    text_ += type;
  }

  void write_input(Line line) {
    const GraphEntry& entry = index_[line.graph];
    write_declaration("input ", Part::graph_input, line, entry.graph->inputs[line.position]->name,
                      spell_type(analysis_.type(entry.inputs[line.position])));
  }

  void write_weight(Line line) {
    const Tensor& tensor = *index_[line.graph].graph->initializers[line.position];
    write_declaration("weight ", Part::initializer, line, tensor.name, spell_tensor(tensor));
  }

  void write_output(Line line) {
    write_declaration("output ", Part::graph_output, line,
                      index_[line.graph].graph->outputs[line.position]->name,
                      spell_type(output_type(analysis_, line.graph, line.position)));
  }

  void write_node(NodeId id) {
    const Node& node = index_[id];
    const auto at = [&](Part part, std::uint32_t slot = 0, Name value = {}) {
      return Anchor{.part = part, .graph = index_.graph_of(id), .node = id, .slot = slot, .value = value};
    };
    write_list(node.outputs.size(), [&](std::uint32_t slot) {
      write_value(at(Part::output, slot, node.outputs[slot]));
      if (node.outputs[slot].empty()) return;
      text_ += ": ";
      text_ += spell_type(analysis_.type(index_.outputs(id)[slot]));
    });
    if (!node.outputs.empty()) text_ += " = ";

    write_marked(at(Part::op), spell_op(node.domain, node.op, node.details->overload));
    text_ += '(';
    write_list(node.inputs.size(),
               [&](std::uint32_t slot) { write_value(at(Part::input, slot, node.inputs[slot])); });
    if (!node.inputs.empty() && !node.attributes.empty()) text_ += ", ";
    write_list(node.attributes.size(), [&](std::uint32_t slot) {
      const Attribute& attribute = node.attributes[slot];
      write_marked(at(Part::attribute, slot),
                   spell_name(attribute.name.text()) + "=" + spell_value(attribute));
    });
    text_ += ')';

    const auto before = node.details->control_inputs;
    if (!before.empty()) text_ += " after ";
    write_list(before.size(),
               [&](std::uint32_t slot) { write_value(at(Part::control_input, slot, before[slot])); });
    if (node.name.empty() || (!node.outputs.empty() && index_.named_after(index_.outputs(id)[0]))) return;
    text_ += "  # ";
    write_marked(at(Part::node), spell_name(node.name.text()));
  }

  const Analysis& analysis_;
  const Index& index_;
  std::string& text_;
  std::vector<Mark>* marks_;
  std::optional<std::uint32_t> focus_;
};

/// Tries the anchor's slot first, which usually saves the search.
template <class Record>
Line line_among(const std::vector<const Record*>& records, LineKind kind, const Anchor& anchor) {
  if (anchor.slot < records.size() && records[anchor.slot]->name == anchor.value) {
    return {kind, anchor.graph, anchor.slot};
  }
  const auto found = std::ranges::find(records, anchor.value, &Record::name);
  if (found == records.end()) return {LineKind::graph, anchor.graph};
  return {kind, anchor.graph, static_cast<std::uint32_t>(found - records.begin())};
}

}  // namespace

Line line_of(const Index& index, NodeId node) {
  const GraphId graph = index.graph_of(node);
  return {LineKind::node, graph, index[graph].nodes.position_of(node)};
}

Line line_of(const Index& index, const Anchor& anchor) {
  if (anchor.node) return line_of(index, anchor.node);
  if (!anchor.graph) return {};
  const Graph& graph = *index[anchor.graph].graph;
  switch (anchor.part) {
    case Part::graph_input: return line_among(graph.inputs, LineKind::input, anchor);
    case Part::graph_output: return line_among(graph.outputs, LineKind::output, anchor);
    case Part::initializer: return line_among(graph.initializers, LineKind::weight, anchor);
    default: return {LineKind::graph, anchor.graph};
  }
}

Mark MarkedLine::mark_of(const Anchor& anchor) const {
  const bool slot_matters = anchor.node && anchor.part != Part::op;
  const auto found = std::ranges::find_if(marks, [&](const Mark& mark) {
    return mark.at.part == anchor.part && (!slot_matters || mark.at.slot == anchor.slot);
  });
  if (found == marks.end() || anchor.part == Part::node) return {anchor, 0, text.size()};
  return *found;
}

void append_line(const Analysis& analysis, Line line, std::string& text) {
  LineWriter(analysis, text, nullptr, std::nullopt).write(line);
}

MarkedLine mark_line(const Analysis& analysis, Line line, std::optional<std::uint32_t> focus) {
  MarkedLine marked;
  LineWriter(analysis, marked.text, &marked.marks, focus).write(line);
  return marked;
}

Type output_type(const Analysis& analysis, GraphId graph, std::size_t position) {
  const GraphEntry& entry = analysis.index()[graph];
  const ValueId value = entry.outputs[position];
  return value ? analysis.type(value) : type_of(entry.graph->outputs[position]->type);
}

}  // namespace graphlens
