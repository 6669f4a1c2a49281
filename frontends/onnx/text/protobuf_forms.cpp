#include "frontends/onnx/text/protobuf_forms.h"

#include <google/protobuf/io/tokenizer.h>
#include <google/protobuf/json/json.h>
#include <google/protobuf/text_format.h>
#include <onnx/onnx_pb.h>

#include <algorithm>
#include <charconv>
#include <iterator>
#include <type_traits>

#include "core/support/limits.h"
#include "frontends/onnx/text/line_table.h"

namespace graphlens::onnx::text {
namespace {

using google::protobuf::Arena;
using google::protobuf::TextFormat;
using ::onnx::AttributeProto;
using ::onnx::GraphProto;
using ::onnx::ModelProto;
using ::onnx::NodeProto;
using Tree = TextFormat::ParseInfoTree;

/// A graph, a node and an attribute for each subgraph, and room for the types in the innermost.
constexpr int message_nesting = static_cast<int>(limits::nesting) * 3 + 16;

ReadError error_at(std::string message, TextPosition where) {
  return {.message = std::move(message), .where = {where, {where.line, where.column + 1}}};
}

class FirstError final : public google::protobuf::io::ErrorCollector {
 public:
  explicit FirstError(const LineTable& lines) : lines_(lines) {}

  void RecordError(int line, int column, absl::string_view message) override {
    if (!error_.message.empty()) return;
    if (message.ends_with('.')) message.remove_suffix(1);
    error_ = error_at(std::string(message), lines_.position_of_display_column(line, column));
  }

  [[nodiscard]] const ReadError& error() const { return error_; }

 private:
  const LineTable& lines_;
  ReadError error_;
};

/// Turns the places that protobuf's parser noted into a source map.
class Mapper {
 public:
  explicit Mapper(const LineTable& lines) : lines_(lines) {}

  Outline map(const ModelProto& model, const Tree& tree) && {
    if (!model.has_graph()) return {};
    map_.header = field_of<ModelProto>(tree, "ir_version");
    const TextRange graph = field_of<ModelProto>(tree, "graph");
    map_graph(model.graph(), nested<ModelProto>(tree, "graph", -1), graph);
    map_.details.front().next_opset = {graph.end, "\nopset_import "};
    const auto functions = elements_of<ModelProto>(tree, "functions", model.functions_size());
    for (int i = 0; i < model.functions_size(); ++i) {
      const std::size_t id = map_.details.size();
      map_graph(model.functions(i), nested<ModelProto>(tree, "functions", i), functions[i]);
      map_.details[id].next_opset = {
          field_of<::onnx::FunctionProto>(nested<ModelProto>(tree, "functions", i), "name").begin,
          "opset_import ", " "};
    }
    return std::move(map_);
  }

 private:
  template <class Message>
  static const Tree& nested(const Tree& tree, std::string_view field, int index) {
    return *tree.GetTreeForNested(Message::descriptor()->FindFieldByName(field), index);
  }

  [[nodiscard]] TextRange convert(TextFormat::ParseLocationRange range) const {
    return {lines_.position_of_display_column(range.start.line, range.start.column),
            lines_.position_of_display_column(range.end.line, range.end.column)};
  }

  /// The value of a field that is not repeated.
  template <class Message>
  [[nodiscard]] TextRange value_of(const Tree& tree, std::string_view name) const {
    const auto place = tree.GetFieldLocation(Message::descriptor()->FindFieldByName(name));
    return place.ok() && !place->values.empty() ? convert(place->values.front()) : TextRange{};
  }

  /// The same, with the field's name.
  template <class Message>
  [[nodiscard]] TextRange field_of(const Tree& tree, std::string_view name) const {
    const auto place = tree.GetFieldLocation(Message::descriptor()->FindFieldByName(name));
    return place.ok() ? convert(place->full) : TextRange{};
  }

  /// The elements of a repeated field, which may come one by one, in lists, or both.
  template <class Message>
  [[nodiscard]] std::vector<TextRange> elements_of(const Tree& tree, std::string_view name, int count) const {
    const auto* const field = Message::descriptor()->FindFieldByName(name);
    std::vector<TextRange> ranges;
    for (std::uint32_t i = 0; std::ssize(ranges) < count; ++i) {
      const auto place = tree.GetFieldLocation(field, i);
      if (!place.ok()) break;
      if (field->message_type() != nullptr && place->values.size() == 1) {
        ranges.push_back(convert(place->full));
      } else {
        for (const auto& value : place->values) ranges.push_back(convert(value));
      }
    }
    ranges.resize(count);
    return ranges;
  }

  template <class Element>
  [[nodiscard]] std::vector<TextRange> names_of(const Tree& graph, std::string_view field, int count) const {
    std::vector<TextRange> ranges;
    ranges.reserve(count);
    for (int i = 0; i < count; ++i)
      ranges.push_back(value_of<Element>(nested<GraphProto>(graph, field, i), "name"));
    return ranges;
  }

  /// `Graph` is a `GraphProto` or a `FunctionProto`.
  template <class Graph>
  void map_graph(const Graph& graph, const Tree& tree, const TextRange& whole) {
    const std::size_t id = map_.graphs.size();
    map_.graphs.emplace_back();
    map_.details.emplace_back();
    GraphRanges ranges;
    GraphOutline outline{.whole = whole,
                         .name = value_of<Graph>(tree, "name"),
                         .inputs = elements_of<Graph>(tree, "input", graph.input_size()),
                         .outputs = elements_of<Graph>(tree, "output", graph.output_size())};
    if constexpr (std::is_same_v<Graph, GraphProto>) {
      ranges.inputs = names_of<::onnx::ValueInfoProto>(tree, "input", graph.input_size());
      ranges.outputs = names_of<::onnx::ValueInfoProto>(tree, "output", graph.output_size());
      ranges.initializers = names_of<::onnx::TensorProto>(tree, "initializer", graph.initializer_size());
      outline.initializers = elements_of<Graph>(tree, "initializer", graph.initializer_size());
      for (int i = 0; i < graph.output_size(); ++i) {
        outline.output_types.push_back(
            field_of<::onnx::ValueInfoProto>(nested<Graph>(tree, "output", i), "type"));
      }
      map_sparse_initializers(graph, tree, ranges, outline);
      map_annotations(graph, tree, outline);
    } else {
      ranges.inputs = outline.inputs;
      ranges.outputs = outline.outputs;
    }
    const auto statements = elements_of<Graph>(tree, "value_info", graph.value_info_size());
    for (int i = 0; i < graph.value_info_size(); ++i) {
      const TextRange name = value_of<::onnx::ValueInfoProto>(nested<Graph>(tree, "value_info", i), "name");
      outline.remarks.push_back({graph.value_info(i).name(), name, statements[i]});
    }
    const std::vector<TextRange> wholes = elements_of<Graph>(tree, "node", graph.node_size());
    for (int i = 0; i < graph.node_size(); ++i) {
      NodeRanges& node = ranges.nodes.emplace_back(map_node(graph.node(i), nested<Graph>(tree, "node", i)));
      node.whole = wholes[i];
      outline.nodes.push_back(outline_node(graph.node(i), nested<Graph>(tree, "node", i)));
    }
    map_.graphs[id] = std::move(ranges);
    map_.details[id] = std::move(outline);
  }

  /// They follow the dense ones, as they do in the binary form.
  void map_sparse_initializers(const GraphProto& graph, const Tree& tree, GraphRanges& ranges,
                               GraphOutline& outline) const {
    const int count = graph.sparse_initializer_size();
    outline.initializers.append_range(elements_of<GraphProto>(tree, "sparse_initializer", count));
    for (int i = 0; i < count; ++i) {
      TextRange& name = ranges.initializers.emplace_back();
      if (!graph.sparse_initializer(i).has_values()) continue;
      const Tree& sparse = nested<GraphProto>(tree, "sparse_initializer", i);
      name = value_of<::onnx::TensorProto>(nested<::onnx::SparseTensorProto>(sparse, "values", -1), "name");
    }
  }

  void map_annotations(const GraphProto& graph, const Tree& tree, GraphOutline& outline) const {
    using ::onnx::TensorAnnotation;
    for (int i = 0; i < graph.quantization_annotation_size(); ++i) {
      const TensorAnnotation& annotation = graph.quantization_annotation(i);
      const Tree& own = nested<GraphProto>(tree, "quantization_annotation", i);
      outline.remarks.push_back({annotation.tensor_name(), value_of<TensorAnnotation>(own, "tensor_name")});
      for (int k = 0; k < annotation.quant_parameter_tensor_names_size(); ++k) {
        const Tree& entry = nested<TensorAnnotation>(own, "quant_parameter_tensor_names", k);
        outline.remarks.push_back({annotation.quant_parameter_tensor_names(k).value(),
                                   value_of<::onnx::StringStringEntryProto>(entry, "value")});
      }
    }
  }

  [[nodiscard]] NodeOutline outline_node(const NodeProto& node, const Tree& tree) const {
    NodeOutline outline{.name = value_of<NodeProto>(tree, "name")};
    for (int i = 0; i < node.attribute_size(); ++i) {
      outline.attribute_names.push_back(
          value_of<AttributeProto>(nested<NodeProto>(tree, "attribute", i), "name"));
    }
    return outline;
  }

  NodeRanges map_node(const NodeProto& node, const Tree& tree) {
    for (int i = 0; i < node.attribute_size(); ++i) {
      map_subgraphs(node.attribute(i), nested<NodeProto>(tree, "attribute", i));
    }
    return {.op = value_of<NodeProto>(tree, "op_type"),
            .inputs = elements_of<NodeProto>(tree, "input", node.input_size()),
            .outputs = elements_of<NodeProto>(tree, "output", node.output_size()),
            .attributes = elements_of<NodeProto>(tree, "attribute", node.attribute_size())};
  }

  void map_subgraphs(const AttributeProto& attribute, const Tree& tree) {
    if (attribute.has_g()) {
      map_graph(attribute.g(), nested<AttributeProto>(tree, "g", -1), field_of<AttributeProto>(tree, "g"));
    }
    const auto wholes = elements_of<AttributeProto>(tree, "graphs", attribute.graphs_size());
    for (int i = 0; i < attribute.graphs_size(); ++i) {
      map_graph(attribute.graphs(i), nested<AttributeProto>(tree, "graphs", i), wholes[i]);
    }
  }

  const LineTable& lines_;
  Outline map_;
};

/// Protobuf doubles spaces in its JSON errors at random, so that nobody depends on them.
std::string single_spaced(std::string_view text) {
  std::string result;
  std::ranges::unique_copy(text, std::back_inserter(result),
                           [](char a, char b) { return a == ' ' && b == ' '; });
  return result;
}

/// The place is given only within the message: "invalid JSON in …, near 3:9 (offset 41): cause".
ReadError json_error(std::string_view status, std::string_view text) {
  constexpr std::string_view before = "(offset ";
  constexpr std::string_view after = "): ";
  const std::string message = single_spaced(status);
  const std::size_t number = message.find(before);
  const std::size_t cause = message.find(after, number);
  std::size_t offset = text.size();
  if (cause != std::string::npos) std::from_chars(&message[number + before.size()], &message[cause], offset);
  return error_at(cause == std::string::npos ? message : message.substr(cause + after.size()),
                  LineTable(text).position_of(offset));
}

}  // namespace

std::expected<TextModel, ReadError> parse_textproto(std::string_view text) {
  const LineTable lines(text);
  FirstError errors(lines);
  Tree tree;
  TextFormat::Parser parser;
  parser.RecordErrorsTo(&errors);
  parser.WriteLocationsTo(&tree);
  parser.SetRecursionLimit(message_nesting);

  Arena arena;
  ModelProto& model = *Arena::Create<ModelProto>(&arena);
  if (!parser.ParseFromString(text, &model)) return std::unexpected(errors.error());
  return TextModel{.encoded = model.SerializeAsString(), .source_map = Mapper(lines).map(model, tree)};
}

std::expected<TextModel, ReadError> parse_json(std::string_view text) {
  Arena arena;
  ModelProto& model = *Arena::Create<ModelProto>(&arena);
  const absl::Status status = google::protobuf::json::JsonStringToMessage(text, &model);
  if (!status.ok()) return std::unexpected(json_error(status.message(), text));
  return TextModel{.encoded = model.SerializeAsString()};
}

}  // namespace graphlens::onnx::text
