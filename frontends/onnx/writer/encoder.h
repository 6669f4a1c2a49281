#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string_view>

#include "core/ir/model.h"
#include "frontends/onnx/reader/fields.h"
#include "frontends/protobuf/message.h"

namespace graphlens::onnx {

/// Where in another file a tensor's raw data is put. With no location it goes into the model, from that range
/// of the source that the message is streamed with.
struct Relocation {
  std::string_view location;
  ByteRange range;
};

/// Asked once for each dense tensor; nothing leaves its data where it is.
using Relocate = std::function<std::optional<Relocation>(const Tensor&)>;

/// The ModelProto. What the IR models is written from the IR; the rest is carried over from each record's
/// `encoded`. Throws `WriteError`.
WireMessage encode_model(const Model& model, const Relocate& relocate);

/// A TensorProto, or for a sparse tensor a SparseTensorProto.
WireMessage encode_tensor(const Model& model, const Tensor& tensor, const Relocate& relocate);

/// A TypeProto; `old` is the one whose other fields it keeps.
WireMessage encode_type(const DeclaredType& type, std::string_view old);

/// A StringStringEntryProto.
WireMessage encode_property(const Property& property, std::string_view old = {});

/// The item at `position`, or nothing.
inline std::string_view item_at(const std::vector<std::string_view>& items, std::size_t position) {
  return position < items.size() ? items[position] : std::string_view();
}

}  // namespace graphlens::onnx
