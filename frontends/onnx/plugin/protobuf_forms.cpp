#include "frontends/onnx/plugin/protobuf_forms.h"

#include <google/protobuf/json/json.h>
#include <onnx/onnx_pb.h>

#include <algorithm>
#include <charconv>
#include <iterator>
#include <ranges>

#include "frontends/protobuf/line_table.h"
#include "frontends/protobuf/text_format.h"

namespace graphlens::onnx::text {
namespace {

using google::protobuf::Arena;
using ::onnx::ModelProto;
using proto::Located;

std::vector<TextRange> wholes_of(const std::vector<Located>& items) {
  return {std::from_range, std::views::transform(items, &Located::whole)};
}

std::vector<TextRange> values_of(const std::vector<Located>& items) {
  return {std::from_range, std::views::transform(items, &Located::value)};
}

std::vector<TextRange> names_of(const std::vector<Located>& items) {
  const auto name = [](const Located& item) { return item.one("name").value; };
  return {std::from_range, std::views::transform(items, name)};
}

NameReference reference_at(const Located& name, const TextRange& statement = {}) {
  return {std::string(name.text()), name.value, statement};
}

/// Turns the places that protobuf's parser noted into a source map.
class Mapper {
 public:
  Outline map(const Located& model) && {
    const Located graph = model.one("graph");
    if (!graph) return {};
    map_.header = model.one("ir_version").whole;
    map_graph(graph);
    map_.details.front().next_opset = {graph.whole.end, "\nopset_import "};
    for (const Located& function : model.all("functions")) map_function(function);
    return std::move(map_);
  }

 private:
  void map_graph(const Located& graph) {
    const std::size_t id = map_body(graph);
    GraphRanges& ranges = map_.graphs[id];
    GraphOutline& outline = map_.details[id];
    const std::vector<Located> inputs = graph.all("input");
    const std::vector<Located> outputs = graph.all("output");
    const std::vector<Located> initializers = graph.all("initializer");
    ranges.inputs = names_of(inputs);
    ranges.outputs = names_of(outputs);
    ranges.initializers = names_of(initializers);
    outline.inputs = wholes_of(inputs);
    outline.outputs = wholes_of(outputs);
    outline.initializers = wholes_of(initializers);
    for (const Located& output : outputs) outline.output_types.push_back(output.one("type").whole);
    // They follow the dense ones, as they do in the binary form.
    for (const Located& sparse : graph.all("sparse_initializer")) {
      ranges.initializers.push_back(sparse.one("values").one("name").value);
      outline.initializers.push_back(sparse.whole);
    }
    for (const Located& annotation : graph.all("quantization_annotation")) {
      outline.references.push_back(reference_at(annotation.one("tensor_name")));
      for (const Located& entry : annotation.all("quant_parameter_tensor_names"))
        outline.references.push_back(reference_at(entry.one("value")));
    }
  }

  void map_function(const Located& function) {
    const std::size_t id = map_body(function);
    map_.graphs[id].inputs = map_.details[id].inputs = values_of(function.all("input"));
    map_.graphs[id].outputs = map_.details[id].outputs = values_of(function.all("output"));
    map_.details[id].next_opset = {function.one("name").whole.begin, "opset_import ", " "};
  }

  /// What graphs and functions have alike. Gives the position in the map.
  std::size_t map_body(const Located& body) {
    const std::size_t id = map_.graphs.size();
    map_.graphs.emplace_back();
    map_.details.push_back({.whole = body.whole, .name = body.one("name").value});
    for (const Located& statement : body.all("value_info"))
      map_.details[id].references.push_back(reference_at(statement.one("name"), statement.whole));
    for (const Located& node : body.all("node")) {
      const std::vector<Located> attributes = node.all("attribute");
      map_.graphs[id].nodes.push_back({.whole = node.whole,
                                       .op = node.one("op_type").value,
                                       .inputs = values_of(node.all("input")),
                                       .outputs = values_of(node.all("output")),
                                       .attributes = wholes_of(attributes)});
      map_.details[id].nodes.push_back({node.one("name").value, names_of(attributes)});
      for (const Located& attribute : attributes) {
        if (const Located graph = attribute.one("g")) map_graph(graph);
        for (const Located& graph : attribute.all("graphs")) map_graph(graph);
      }
    }
    return id;
  }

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
  const TextPosition where = proto::LineTable(text).position_of(offset);
  return {.message = cause == std::string::npos ? message : message.substr(cause + after.size()),
          .where = {where, {where.line, where.column + 1}}};
}

}  // namespace

std::expected<TextModel, ReadError> parse_textproto(std::string_view text) {
  Outline map;
  auto encoded = proto::parse_text(*ModelProto::descriptor(), text,
                                   [&](const Located& model) { map = Mapper().map(model); });
  if (!encoded) return std::unexpected(std::move(encoded.error()));
  return TextModel{.encoded = std::move(*encoded), .source_map = std::move(map)};
}

std::expected<TextModel, ReadError> parse_json(std::string_view text) {
  Arena arena;
  ModelProto& model = *Arena::Create<ModelProto>(&arena);
  const absl::Status status = google::protobuf::json::JsonStringToMessage(text, &model);
  if (!status.ok()) return std::unexpected(json_error(status.message(), text));
  return TextModel{.encoded = model.SerializeAsString()};
}

}  // namespace graphlens::onnx::text
