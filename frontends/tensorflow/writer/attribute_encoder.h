#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "core/ir/model.h"
#include "frontends/protobuf/message.h"
#include "frontends/tensorflow/reader/record_parser.h"

namespace graphlens::tensorflow {

/// Writes attributes from the IR. One that still has the value that it was read with keeps its bytes, and
/// with them what the IR leaves out: reference dtypes, names of dimensions, the form of a tensor's data.
/// Throws `WriteError` for a value that TensorFlow has no place for.
class AttributeEncoder {
 public:
  explicit AttributeEncoder(const Model& model) : model_(model) {}

  /// Adds each as an entry of the map in that field.
  void add_entries(proto::WireMessage& message, std::uint32_t field, std::span<const Attribute> attributes);

  /// A TensorShapeProto.
  static proto::WireMessage encode_shape(const DeclaredType& shape);
  /// Whether a TensorShapeProto says the same.
  bool is_shape_as_read(const DeclaredType& shape, std::string_view encoded);

 private:
  proto::WireMessage encode_value(const Attribute& attribute);
  proto::WireMessage encode_items(const Attribute& attribute);
  proto::WireMessage encode_tensor(const Tensor& tensor);
  void set_content(proto::Patch& patch, const Tensor& tensor) const;
  bool is_as_read(const Attribute& attribute);
  bool is_as_read(const Tensor& tensor);

  const Model& model_;
  /// Where what was read is parsed again, to be compared.
  Model scratch_;
  RecordParser parser_{scratch_};
};

}  // namespace graphlens::tensorflow
