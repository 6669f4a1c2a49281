#include "frontends/ge/text/places.h"

#include <algorithm>

#include "core/ir/port_name.h"
#include "core/ir/walk.h"
#include "frontends/ge/reader/record_parser.h"

namespace graphlens::ge {
namespace {

class OutlineBuilder {
 public:
  OutlineBuilder(std::span<const std::size_t> order, std::span<const GraphPlaces> graphs)
      : order_(order), graphs_(graphs) {}

  Outline outline;

  void add_graph(const Graph& graph) {
    const GraphPlaces& places = graphs_[order_[outline.graphs.size()]];
    GraphRanges& ranges = outline.graphs.emplace_back();
    GraphOutline& details =
        outline.details.emplace_back(GraphOutline{.whole = places.whole, .name = places.name});
    for (std::size_t at = 0; at < std::min(graph.nodes.size(), places.ops.size()); ++at)
      place_node(*graph.nodes[at], places.ops[at], ranges.nodes.emplace_back(), details.nodes.emplace_back());
    // The file's list also has the nodes that are only kept.
    for (const NamedPlace& output : places.outputs) {
      const std::size_t slot = ranges.outputs.size();
      if (slot == graph.outputs.size() || graph.outputs[slot]->name != output.name) continue;
      ranges.outputs.push_back(output.of_name);
      details.outputs.push_back(output.whole);
    }
  }

 private:
  static void place_node(const Node& node, const PlacedOp& op, NodeRanges& ranges, NodeOutline& details) {
    const OpPlaces& places = *op.places;
    const auto moved = [&, from = places.whole.begin](TextRange range) {
      for (TextPosition* position : {&range.begin, &range.end}) {
        if (position->line == 0) continue;
        if (position->line == from.line) position->column += op.begin.column - from.column;
        position->line += op.begin.line - from.line;
      }
      return range;
    };
    ranges.whole = moved(places.whole);
    ranges.op = moved(places.type);
    details.name = moved(places.name);
    ranges.outputs.assign(node.outputs.size(), details.name);
    for (const TextRange& input : places.inputs) ranges.inputs.push_back(moved(input));
    for (const TextRange& input : places.control_inputs) ranges.control_inputs.push_back(moved(input));
    for (const Attribute& attribute : node.attributes) {
      const auto found =
          std::ranges::lower_bound(places.attributes, attribute.name.text(), std::less(), &NamedPlace::name);
      const bool is_there = found != places.attributes.end() && attribute.name == found->name;
      ranges.attributes.push_back(is_there ? moved(found->whole) : TextRange());
      details.attribute_names.push_back(is_there ? moved(found->of_name) : TextRange());
    }
  }

  std::span<const std::size_t> order_;
  std::span<const GraphPlaces> graphs_;
};

}  // namespace

OpPlaces places_of_op(const proto::Located& op, DumpForm form) {
  const bool is_onnx = form == DumpForm::ge_onnx;
  OpPlaces places{
      .whole = op.whole, .name = op.one("name").value, .type = op.one(is_onnx ? "op_type" : "type").value};
  for (const proto::Located& input : op.all("input"))
    (parse_edge(input.text()).is_control ? places.control_inputs : places.inputs).push_back(input.value);
  for (const proto::Located& attribute : op.all(is_onnx ? "attribute" : "attr")) {
    const proto::Located key = attribute.one(is_onnx ? "name" : "key");
    if (!is_onnx || !key.text().contains(':'))
      places.attributes.push_back({std::string(key.text()), attribute.whole, key.value});
  }
  std::ranges::sort(places.attributes, {}, &NamedPlace::name);
  return places;
}

GraphPlaces places_of_graph(const proto::Located& graph, DumpForm form) {
  GraphPlaces places{.whole = graph.whole, .name = graph.one("name").value};
  for (const proto::Located& output : graph.all("output")) {
    const proto::Located name = form == DumpForm::ge_onnx ? output.one("name") : output;
    const Edge edge = form == DumpForm::ge_onnx ? Edge{name.text()} : parse_edge(name.text());
    places.outputs.push_back({output_name(edge.node, edge.port), output.whole, name.value});
  }
  return places;
}

std::shared_ptr<const Outline> make_outline(const BinaryModel& read, std::span<const GraphPlaces> graphs) {
  OutlineBuilder builder(read.graph_order, graphs);
  const auto add = [&](const Graph& graph) { builder.add_graph(graph); };
  for_each_graph(read.model.main, add);
  for (const Function& function : read.model.functions) for_each_graph(*function.body, add);
  return std::make_shared<const Outline>(std::move(builder.outline));
}

}  // namespace graphlens::ge
