#include <utility>

#include "frontends/onnx/reader/fields.h"
#include "frontends/onnx/reader/record_parser.h"
#include "frontends/protobuf/lookup.h"

namespace graphlens::onnx {

Property parse_property(std::string_view bytes) {
  const auto [key, value] = proto::parse_entry(bytes);
  return {key, value};
}

const Node* RecordParser::parse_node(std::string_view bytes) {
  ++parsed_nodes_;
  Node node{.encoded = bytes};
  NodeDetails details;
  std::vector<Property> metadata;
  const std::size_t first_attribute = attributes_.size();
  inputs_.clear();
  outputs_.clear();
  for (const Field& field : Fields(bytes)) {
    switch (field.tag) {
      case bytes_tag(node_field::input): inputs_.push_back(store_.intern_stored(field.content)); break;
      case bytes_tag(node_field::output): outputs_.push_back(store_.intern_stored(field.content)); break;
      case bytes_tag(node_field::name): node.name = store_.intern_stored(field.content); break;
      case bytes_tag(node_field::op_type): node.op = store_.intern(field.content); break;
      case bytes_tag(node_field::domain): node.domain = intern_domain(field.content); break;
      case bytes_tag(node_field::attribute): attributes_.push_back({.encoded = field.content}); break;
      case bytes_tag(node_field::overload): details.overload = store_.intern(field.content); break;
      case bytes_tag(node_field::doc_string): details.doc = field.content; break;
      case bytes_tag(node_field::metadata_props): metadata.push_back(parse_property(field.content)); break;
      default: break;
    }
  }
  node.inputs = store_.copy(inputs_);
  node.outputs = store_.copy(outputs_);

  for (std::size_t at = first_attribute; at < attributes_.size(); ++at) {
    const std::string_view encoded = attributes_[at].encoded;
    const Attribute parsed =
        recent_attributes_.find_or_parse(encoded, [&] { return parse_attribute(encoded); });
    attributes_[at] = parsed;
  }
  node.attributes = store_.copy(std::span(attributes_).subspan(first_attribute));
  attributes_.resize(first_attribute);

  if (!details.overload.empty() || !details.doc.empty() || !metadata.empty()) {
    details.metadata = store_.copy(metadata);
    node.details = store_.add(details);
  }
  return store_.add(node);
}

void RecordParser::add_graph_field(Graph& graph, const Field& field, std::string& own_fields) {
  using namespace graph_field;
  switch (field.tag) {
    case bytes_tag(node): graph.nodes.push_back(parse_node(field.content)); break;
    case bytes_tag(initializer): graph.initializers.push_back(parse_tensor(field.content)); break;
    case bytes_tag(sparse_initializer):
      graph.initializers.push_back(parse_sparse_tensor(field.content));
      break;
    case bytes_tag(input): graph.inputs.push_back(parse_declaration(field.content)); break;
    case bytes_tag(output): graph.outputs.push_back(parse_declaration(field.content)); break;
    case bytes_tag(value_info): graph.declarations.push_back(parse_declaration(field.content)); break;
    case bytes_tag(quantization_annotation):
      graph.annotations.push_back(parse_annotation(field.content));
      break;
    case bytes_tag(name): graph.name = store_.intern(field.content); [[fallthrough]];
    default: own_fields += field.whole;
  }
}

const Graph* RecordParser::parse_graph(std::string_view bytes) {
  require_nesting_within_limit(++depth_);
  Graph graph;
  std::string own_fields;
  while (!bytes.empty()) add_graph_field(graph, take_field(bytes), own_fields);
  graph.encoded = store_.copy_text(own_fields);
  --depth_;
  return store_.add(std::move(graph));
}

Function RecordParser::parse_function(std::string_view bytes) {
  using namespace function_field;
  const std::size_t parsed_before = parsed_nodes_;
  Function function{.whole_encoded = bytes};
  Graph body;
  std::string own_fields;
  const auto untyped = [&](const Field& field) {
    return store_.add(Declaration{.name = store_.intern(field.content)});
  };
  for (const Field& field : Fields(bytes)) {
    switch (field.tag) {
      case bytes_tag(node): body.nodes.push_back(parse_node(field.content)); continue;
      case bytes_tag(value_info): body.declarations.push_back(parse_declaration(field.content)); continue;
      case bytes_tag(name): function.name = body.name = store_.intern(field.content); break;
      case bytes_tag(domain): function.domain = intern_domain(field.content); break;
      case bytes_tag(overload): function.overload = store_.intern(field.content); break;
      case bytes_tag(input): body.inputs.push_back(untyped(field)); break;
      case bytes_tag(output): body.outputs.push_back(untyped(field)); break;
      case bytes_tag(attribute): function.parameters.push_back({.name = store_.intern(field.content)}); break;
      case bytes_tag(attribute_proto): function.parameters.push_back(parse_attribute(field.content)); break;
      case bytes_tag(opset_import): function.opsets.push_back(parse_opset_import(field.content)); break;
      default: break;
    }
    own_fields += field.whole;
  }
  function.body = store_.add(std::move(body));
  function.encoded = store_.copy_text(own_fields);
  parsed_nodes_ = parsed_before;
  return function;
}

OpsetImport RecordParser::parse_opset_import(std::string_view bytes) {
  OpsetImport opset;
  for (const Field& field : Fields(bytes)) {
    if (field.tag == bytes_tag(pair_field::first)) opset.domain = intern_domain(field.content);
    if (field.tag == varint_tag(pair_field::second)) opset.version = field.integer();
  }
  return opset;
}

QuantizationAnnotation RecordParser::parse_annotation(std::string_view bytes) {
  QuantizationAnnotation annotation{.encoded = bytes};
  for (const Field& field : Fields(bytes)) {
    if (field.tag == bytes_tag(pair_field::first)) annotation.value = store_.intern(field.content);
    if (field.tag != bytes_tag(pair_field::second)) continue;
    const Property parameter = parse_property(field.content);
    if (parameter.key == "SCALE_TENSOR") annotation.scale = store_.intern(parameter.value);
    if (parameter.key == "ZERO_POINT_TENSOR") annotation.zero_point = store_.intern(parameter.value);
  }
  return annotation;
}

Name RecordParser::intern_domain(std::string_view domain) {
  return domain == "ai.onnx" ? Name() : store_.intern(domain);
}

}  // namespace graphlens::onnx
