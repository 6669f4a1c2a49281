#include "frontends/tensorflow/text/text_model.h"

#include <algorithm>
#include <array>
#include <unordered_map>
#include <utility>

#include "frontends/protobuf/text_format.h"
#include "frontends/protobuf/text_syntax.h"
#include "frontends/tensorflow/dialect.h"
#include "frontends/tensorflow/text/schema.h"

namespace graphlens::tensorflow {
namespace {

using proto::Located;

/// Notes where things stand while the text is parsed, and lines them up with the model once that is read.
class Mapper {
 public:
  void note(const Located& root, Container container) {
    Located graph = root;
    if (container == Container::saved_model) {
      const std::vector<Located> meta_graphs = root.all("meta_graphs");
      graph = meta_graphs.empty() ? Located() : meta_graphs.front();
    }
    if (container != Container::graph_def) graph = graph.one("graph_def");
    map_.header = graph.one("versions").whole;
    note_body(graph, "node");
    for (const Located& function : graph.one("library").all("function")) note_function(function);
  }

  Outline line_up(const Model& model) && {
    auto attributes = attributes_.begin();
    for (std::size_t id = 0; id < map_.graphs.size(); ++id) {
      const Graph& graph = id == 0 ? model.main : *model.functions[id - 1].body;
      for (std::size_t at = 0; at < graph.nodes.size(); ++at)
        line_up_node(*graph.nodes[at], *attributes++, map_.graphs[id].nodes[at], map_.details[id].nodes[at]);
    }
    return std::move(map_);
  }

 private:
  struct AttributePlace {
    std::string name;
    TextRange whole;
    TextRange key;
  };

  void note_body(const Located& body, std::string_view node_field) {
    GraphRanges& ranges = map_.graphs.emplace_back();
    GraphOutline& outline = map_.details.emplace_back(GraphOutline{.whole = body.whole});
    for (const Located& node : body.all(node_field)) {
      NodeRanges& places =
          ranges.nodes.emplace_back(NodeRanges{.whole = node.whole, .op = node.one("op").value});
      outline.nodes.push_back({.name = node.one("name").value});
      for (const Located& input : node.all("input"))
        (input.text().starts_with('^') ? places.control_inputs : places.inputs).push_back(input.value);
      std::vector<AttributePlace>& attributes = attributes_.emplace_back();
      for (const Located& entry : node.all("attr")) {
        const Located key = entry.one("key");
        attributes.push_back({std::string(key.text()), entry.whole, key.value});
      }
    }
  }

  void note_function(const Located& function) {
    note_body(function, "node_def");
    GraphRanges& ranges = map_.graphs.back();
    GraphOutline& outline = map_.details.back();
    const Located signature = function.one("signature");
    outline.name = signature.one("name").value;
    for (const Located& argument : signature.all("input_arg")) {
      ranges.inputs.push_back(argument.one("name").value);
      outline.inputs.push_back(argument.whole);
    }
    std::unordered_map<std::string_view, TextRange> returned;
    for (const Located& entry : function.all("ret"))
      returned[entry.one("key").text()] = entry.one("value").value;
    for (const Located& result : signature.all("output_arg")) {
      const Located name = result.one("name");
      ranges.outputs.push_back(returned.try_emplace(name.text(), name.value).first->second);
      outline.outputs.push_back(result.whole);
    }
  }

  /// The model has its attributes sorted, with the last of each name.
  static void line_up_node(const Node& node, std::vector<AttributePlace>& written, NodeRanges& ranges,
                           NodeOutline& outline) {
    ranges.outputs.assign(node.outputs.size(), outline.name);
    // One reference in a function can stand for a whole list.
    if (ranges.inputs.size() != node.inputs.size()) ranges.inputs.clear();
    std::ranges::stable_sort(written, {}, &AttributePlace::name);
    for (const Attribute& attribute : node.attributes) {
      const auto& place =
          *std::prev(std::ranges::upper_bound(written, attribute.name.text(), {}, &AttributePlace::name));
      ranges.attributes.push_back(place.whole);
      outline.attribute_names.push_back(place.key);
    }
  }

  Outline map_;
  /// Of each node of each graph, in the file's order.
  std::vector<std::vector<AttributePlace>> attributes_;
};

class GraphSyntax final : public proto::TextprotoSyntax {
 public:
  explicit GraphSyntax(Container container)
      : TextprotoSyntax(message_type_of(container), {.node = "NodeDef", .op = "op"}) {}

  [[nodiscard]] const Dialect& dialect() const override { return tensorflow::dialect(); }
};

}  // namespace

std::expected<BinaryModel, ReadError> read_text(const ReadRequest& request, Container container) {
  if (auto error = proto::text_size_error(request.source->size())) return std::unexpected(std::move(*error));
  Mapper mapper;
  auto encoded =
      proto::parse_text(message_type_of(container), read_range(*request.source, {0, request.source->size()}),
                        [&](const Located& root) { mapper.note(root, container); });
  if (!encoded) return std::unexpected(std::move(encoded.error()));
  ReadRequest binary = request;
  binary.source = memory_source(std::move(*encoded));
  auto read = read_binary(binary, container);
  if (!read) return read;
  read->model.source_map = std::make_shared<const Outline>(std::move(mapper).line_up(read->model));
  // Records are still shared with the revision before, but all of the text was parsed to find that out.
  read->parsed_nodes = read->model.main.nodes.size();
  return read;
}

const TextSyntax& text_syntax(Container container) {
  static const std::array syntaxes{GraphSyntax(Container::graph_def), GraphSyntax(Container::meta_graph),
                                   GraphSyntax(Container::saved_model)};
  return syntaxes.at(std::to_underlying(container));
}

}  // namespace graphlens::tensorflow
