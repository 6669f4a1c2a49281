#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "core/ir/description.h"
#include "core/ir/model.h"
#include "frontends/ge/message_parts.h"
#include "frontends/ge/stored_kinds.h"
#include "frontends/protobuf/wire.h"

namespace graphlens::ge {

/// An entry of an op's inputs, or of a graph's inputs or outputs.
struct Edge {
  /// Empty for a port that is not connected.
  std::string_view node;
  std::uint32_t port = 0;
  bool is_control = false;
};

Edge parse_edge(std::string_view text);

/// Turns messages into records of a model. What it is given must outlive the model's store, as the records
/// point into it. It throws `Malformed` and `PastLimit`.
class RecordParser {
 public:
  explicit RecordParser(Model& model) : model_(model), store_(model.store) {}

  /// For the markers in the next record.
  void expect_payloads(std::span<const ByteRange> payloads) { payloads_ = payloads; }
  /// Where tensors that hold no data have it.
  void use_weights(std::optional<ByteRange> partition) { weights_ = partition; }

  /// Its subgraphs are only named.
  const Node* parse_op(std::string_view bytes);
  /// The map in that field of the message, sorted by name. Each attribute's `encoded` is its value.
  std::vector<Attribute> parse_attributes(std::string_view message, std::uint32_t number);
  /// It has no name.
  Declaration parse_descriptor(std::string_view bytes, TensorDescription& description);

 private:
  struct Descriptor;
  struct Ports;

  Attribute parse_value(std::string_view bytes);
  Attribute parse_list(std::string_view bytes);
  /// From all fields of that number in the message.
  Attribute::Values parse_values(AttributeKind kind, std::string_view message, std::uint32_t number);

  Descriptor scan_descriptor(std::string_view bytes);
  const Tensor* parse_tensor(std::string_view bytes);
  void place_in_weights(Tensor& tensor, const Descriptor& descriptor);
  void set_dims(DeclaredType& type, std::span<const std::int64_t> dims);
  std::span<const SizeRange> parse_ranges(const Attribute* attribute);

  void locate_value(std::vector<Attribute>& attributes, std::span<const Declaration> outputs);
  std::span<const Declaration> keep(Ports& ports);

  Model& model_;
  Store& store_;
  std::span<const ByteRange> payloads_;
  std::optional<ByteRange> weights_;
  /// Of maps of attributes.
  std::size_t depth_ = 0;
};

}  // namespace graphlens::ge
