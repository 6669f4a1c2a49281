#include "frontends/tensorflow/writer/attribute_encoder.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <climits>
#include <utility>

#include "core/io/weights.h"
#include "core/io/writer.h"
#include "frontends/tensorflow/dtypes.h"

namespace graphlens::tensorflow {
namespace {

using proto::Patch;
using proto::WireMessage;

std::int64_t number_to_write(DType dtype) {
  if (number_of(dtype) == 0 && dtype != DType::unknown)
    throw WriteError(fmt::format("cannot write the model: TensorFlow has no dtype {}", dtype));
  return number_of(dtype);
}

/// TensorFlow gives an element that is narrower than a byte a whole one.
std::string unpacked_narrow(std::string_view packed, const Tensor& tensor) {
  const unsigned bits = bits_of(tensor.dtype);
  std::string elements(element_count(tensor.dims).value_or(0), '\0');
  for (std::size_t i = 0; i < elements.size(); ++i)
    elements[i] = static_cast<char>((static_cast<unsigned char>(packed[i * bits / 8]) >> (i * bits % 8)) &
                                    ((1U << bits) - 1));
  return elements;
}

}  // namespace

void AttributeEncoder::add_entries(WireMessage& message, std::uint32_t field,
                                   std::span<const Attribute> attributes) {
  for (const Attribute& attribute : attributes) {
    WireMessage entry;
    entry.add_bytes(entry_field::key, attribute.name.text());
    if (is_as_read(attribute)) {
      entry.add_bytes(entry_field::value, attribute.encoded);
    } else {
      entry.add_message(entry_field::value, encode_value(attribute));
    }
    message.add_message(field, std::move(entry));
  }
}

bool AttributeEncoder::is_as_read(const Attribute& attribute) {
  if (attribute.encoded.empty() || !attribute.tensors().empty() || !attribute.groups().empty()) return false;
  if (!attribute.flaw.empty()) {
    // The bytes of a tensor may lack its data.
    if (all_in(bytes_in(attribute.encoded, attr_field::list), attr_field::tensor).empty()) return true;
    throw WriteError(
        fmt::format("cannot write the model: attribute '{}' {}", attribute.name, attribute.flaw));
  }
  const Attribute read = parser_.parse_attribute({}, attribute.encoded);
  const auto bits = [](float value) { return std::bit_cast<std::uint32_t>(value); };
  return read.type == attribute.type && read.reference == attribute.reference.text() &&
         std::ranges::equal(read.integers(), attribute.integers()) &&
         std::ranges::equal(read.reals(), attribute.reals(), {}, bits, bits) &&
         std::ranges::equal(read.strings(), attribute.strings()) &&
         std::ranges::equal(read.types(), attribute.types(), same_shape);
}

WireMessage AttributeEncoder::encode_value(const Attribute& attribute) {
  Patch patch(attribute.encoded);
  for (std::uint32_t number = attr_field::list; number <= attr_field::func; ++number) patch.replace(number);
  WireMessage& value = patch.replace(attr_field::list);
  if (!attribute.reference.empty()) {
    value.add_bytes(attr_field::placeholder, attribute.reference.text());
  } else if (attribute.type.is_list) {
    value.add_message(attr_field::list, encode_items(attribute));
  } else {
    value.append(encode_items(attribute));
  }
  return patch.finish();
}

WireMessage AttributeEncoder::encode_items(const Attribute& attribute) {
  using enum AttributeKind;
  WireMessage items;
  switch (attribute.type.kind) {
    case undefined: break;
    case integer:
    case boolean:
      for (const std::int64_t value : attribute.integers())
        items.add_integer(attribute.type.kind == boolean ? attr_field::b : attr_field::i, value);
      break;
    case dtype:
      for (std::size_t i = 0; i < attribute.size(); ++i)
        items.add_integer(attr_field::type, number_to_write(attribute.dtype(i)));
      break;
    case real:
      for (const float value : attribute.reals()) items.add_real(attr_field::f, value);
      break;
    case string:
    case bytes:
      for (const std::string_view value : attribute.strings()) items.add_bytes(attr_field::s, value);
      break;
    case shape:
      for (const DeclaredType& value : attribute.types())
        items.add_message(attr_field::shape, encode_shape(value));
      break;
    case tensor:
      for (const Tensor* value : attribute.tensors())
        items.add_message(attr_field::tensor, encode_tensor(*value));
      break;
    case function:
    case group:
      for (const AttributeGroup& value : attribute.groups()) {
        WireMessage reference;
        reference.add_bytes(entry_field::key, value.name.text());
        add_entries(reference, entry_field::value, value.attributes);
        items.add_message(attribute.type.is_list ? attr_field::func_in_list : attr_field::func,
                          std::move(reference));
      }
      break;
    default:
      throw WriteError(
          fmt::format("cannot write the model: attribute '{}' is {}, which a GraphDef cannot hold",
                      attribute.name, attribute.type));
  }
  return items;
}

WireMessage AttributeEncoder::encode_shape(const DeclaredType& shape) {
  WireMessage message;
  if (!shape.has_shape) message.add_integer(shape_field::unknown_rank, 1);
  for (const DeclaredDim& dim : shape.dims) {
    WireMessage size;
    if (dim.size != 0) size.add_integer(shape_field::size_of_dim, dim.size.value_or(-1));
    message.add_message(shape_field::dim, std::move(size));
  }
  return message;
}

bool AttributeEncoder::is_shape_as_read(const DeclaredType& shape, std::string_view encoded) {
  return same_shape(shape, parser_.parse_shape(encoded));
}

/// Only for a tensor that has no marker.
bool AttributeEncoder::is_as_read(const Tensor& tensor) {
  if (tensor.encoded.empty()) return false;
  const Tensor& read = *parser_.parse_tensor(tensor.encoded);
  return read.dtype == tensor.dtype && std::ranges::equal(read.dims, tensor.dims) &&
         read.place == tensor.place && read.bytes == tensor.bytes &&
         std::ranges::equal(read.strings, tensor.strings);
}

WireMessage AttributeEncoder::encode_tensor(const Tensor& tensor) {
  Patch patch(tensor.encoded);
  const Field* marker = patch.old(varint_tag(proto::payload_marker_field));
  if (marker == nullptr && is_as_read(tensor)) return patch.finish();

  if (tensor.flaw.empty()) {
    patch.set_integer(tensor_field::dtype, number_to_write(tensor.dtype));
    std::vector<DeclaredDim> dims;
    for (const std::int64_t size : tensor.dims) dims.push_back({size});
    patch.replace(tensor_field::shape)
        .add_message(tensor_field::shape, encode_shape({.has_shape = true, .dims = dims}));
  }
  if (marker != nullptr && tensor.payload && tensor.place != DataPlace::memory) {
    const auto number = static_cast<std::uint32_t>(marker->value);
    patch.replace(number).add_range(number, model_.payloads[tensor.payload]);
  } else {
    set_content(patch, tensor);
  }
  patch.replace(proto::payload_marker_field);
  return patch.finish();
}

void AttributeEncoder::set_content(Patch& patch, const Tensor& tensor) const {
  if (!tensor.flaw.empty()) throw WriteError(fmt::format("cannot write the model: a tensor {}", tensor.flaw));
  for (std::uint32_t number = tensor_field::content; number <= tensor_field::float8_val; ++number)
    patch.replace(number);
  WireMessage& data = patch.replace(tensor_field::content);
  if (tensor.dtype == DType::string) {
    for (const std::string_view text : tensor.strings) data.add_bytes(tensor_field::string_val, text);
    return;
  }
  if (raw_size(tensor).value_or(0) > INT_MAX)
    throw WriteError("cannot write the model: one of its tensors is larger than protobuf can read");
  std::string raw = read_weights(model_, tensor);
  if (bits_of(tensor.dtype) < 8) raw = unpacked_narrow(raw, tensor);
  WireMessage content;
  content.append(raw);
  if (!raw.empty()) data.add_message(tensor_field::content, std::move(content));
}

}  // namespace graphlens::tensorflow
