#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "core/ir/model.h"
#include "frontends/protobuf/recent_attributes.h"
#include "frontends/tensorflow/reader/fields.h"

namespace graphlens::tensorflow {

/// A node whose outputs are yet to be counted, which may take the rest of its graph.
struct OpenNode {
  /// Without attributes and details.
  Node node;
  NodeDetails details;
  std::vector<Attribute> attributes;
};

/// How many shapes `_output_shapes` lists.
std::size_t stated_outputs(std::span<const Attribute> attributes);

/// Turns messages into records. The bytes must already lie in the model's store: records point into them.
/// Throws `Malformed` and `PastLimit`.
class RecordParser {
 public:
  explicit RecordParser(Model& model) : model_(model), store_(model.store) {}

  /// What the markers in the next message stand for.
  void expect_payloads(std::span<const ByteRange> payloads) { payloads_ = payloads; }

  /// Its inputs are as the file spells them, less a `:0` outside functions.
  void parse_node(std::string_view bytes, bool is_in_function, OpenNode& open);
  /// Ports that `open` has already are kept.
  const Node* close_node(OpenNode& open, std::size_t output_count);

  /// Of an AttrValue.
  Attribute parse_attribute(Name name, std::string_view bytes);
  const Tensor* parse_tensor(std::string_view bytes);
  DeclaredType parse_shape(std::string_view bytes);

  [[nodiscard]] Store& store() const { return store_; }

 private:
  struct Lists;

  Attribute parse_entry(std::string_view bytes);
  AttributeKind add_value(const Field& field, bool is_in_list, Lists& lists);
  Attribute::Values keep_values(AttributeKind kind, const Lists& lists);
  AttributeGroup parse_function_reference(std::string_view bytes);
  void take_output_shapes(OpenNode& open, std::size_t output_count);

  Model& model_;
  Store& store_;
  std::span<const ByteRange> payloads_;
  std::size_t depth_ = 0;
  std::size_t nodes_ = 0;
  std::size_t outputs_ = 0;
  proto::RecentAttributes recent_attributes_;
  // Scratch, so that a record costs no allocation.
  std::vector<Name> names_;
  std::vector<Name> control_inputs_;
  std::vector<DeclaredDim> dims_;
  std::vector<std::int64_t> sizes_;
  std::vector<Declaration> ports_;
};

/// The value that a reference to a tensor names: `a` for `a:0`.
std::string_view value_named(std::string_view reference);

}  // namespace graphlens::tensorflow
