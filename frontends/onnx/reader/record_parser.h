#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/ir/model.h"
#include "frontends/onnx/reader/fields.h"
#include "frontends/protobuf/recent_attributes.h"

namespace graphlens::onnx {

class DataFiles;

/// Turns messages into records. The bytes must already lie in the model's store: records point into them.
/// Throws `Malformed` and `PastLimit`.
class RecordParser {
 public:
  /// Without `data_files`, no external tensor is read.
  explicit RecordParser(Model& model, DataFiles* data_files = nullptr)
      : model_(model), store_(model.store), data_files_(data_files) {}

  /// What the markers in the next message stand for.
  void expect_payloads(std::span<const ByteRange> payloads) { payloads_ = payloads; }

  const Node* parse_node(std::string_view bytes);
  const Tensor* parse_tensor(std::string_view bytes);
  const Tensor* parse_sparse_tensor(std::string_view bytes);
  const Declaration* parse_declaration(std::string_view bytes);
  Function parse_function(std::string_view bytes);
  OpsetImport parse_opset_import(std::string_view bytes);
  /// Adds one field of a graph to it; those that are none of its lists are appended to `own_fields`.
  void add_graph_field(Graph& graph, const Field& field, std::string& own_fields);

  /// Nodes of function bodies aside.
  [[nodiscard]] std::size_t parsed_nodes() const { return parsed_nodes_; }

  [[nodiscard]] bool saw_external_data() const { return saw_external_data_; }

 private:
  struct AttributeValues;

  const Graph* parse_graph(std::string_view bytes);
  Attribute parse_attribute(std::string_view bytes);
  AttributeType add_attribute_value(const Field& field, AttributeValues& values);
  Attribute::Values keep_values(AttributeKind kind, const AttributeValues& values);
  DeclaredType parse_type(std::string_view bytes, std::size_t depth);
  void parse_shape(std::string_view bytes, DeclaredType& type);
  QuantizationAnnotation parse_annotation(std::string_view bytes);
  Name intern_domain(std::string_view domain);

  Model& model_;
  Store& store_;
  DataFiles* data_files_;
  std::span<const ByteRange> payloads_;
  std::size_t depth_ = 0;
  std::size_t parsed_nodes_ = 0;
  bool saw_external_data_ = false;
  proto::RecentAttributes recent_attributes_;
  // Scratch, so that a record costs no allocation. A node's subgraphs are parsed after it is done with them.
  std::vector<Name> inputs_;
  std::vector<Name> outputs_;
  std::vector<std::int64_t> dims_;
  std::vector<DeclaredDim> declared_dims_;
  /// A stack: the attributes of a subgraph's nodes come after those of its owner.
  std::vector<Attribute> attributes_;
};

/// Of a StringStringEntryProto.
Property parse_property(std::string_view bytes);

}  // namespace graphlens::onnx
