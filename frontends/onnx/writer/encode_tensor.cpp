#include <algorithm>
#include <string>

#include "frontends/onnx/dtypes.h"
#include "frontends/onnx/reader/fields.h"
#include "frontends/onnx/reader/record_parser.h"
#include "frontends/onnx/writer/encoder.h"

namespace graphlens::onnx {
namespace {

constexpr std::int64_t location_external = 1;

void set_dims(Patch& patch, std::uint32_t number, std::span<const std::int64_t> sizes) {
  WireMessage& fields = patch.replace(number);
  for (const std::int64_t size : sizes) fields.add_integer(number, size);
}

void drop_data(Patch& patch) {
  for (const std::uint32_t number :
       {tensor_field::float_data, tensor_field::int32_data, tensor_field::string_data,
        tensor_field::int64_data, tensor_field::raw_data, tensor_field::double_data,
        tensor_field::uint64_data, tensor_field::external_data, tensor_field::data_location,
        payload_marker_field}) {
    patch.replace(number);
  }
}

void move_data(Patch& patch, const Relocation& place) {
  drop_data(patch);
  if (place.location.empty()) {
    patch.replace(tensor_field::raw_data).add_range(tensor_field::raw_data, place.range);
    return;
  }
  WireMessage& entries = patch.replace(tensor_field::external_data);
  entries.add_message(tensor_field::external_data, encode_property({"location", place.location}));
  entries.add_message(tensor_field::external_data,
                      encode_property({"offset", std::to_string(place.range.offset)}));
  entries.add_message(tensor_field::external_data,
                      encode_property({"length", std::to_string(place.range.size)}));
  patch.replace(tensor_field::data_location).add_integer(tensor_field::data_location, location_external);
}

/// Whether the data in memory is what `encoded` holds, in whichever field.
bool has_data_as_read(const Tensor& tensor, const Patch& patch) {
  const Field* location = patch.old(varint_tag(tensor_field::data_location));
  if (tensor.encoded.empty() || patch.old(varint_tag(payload_marker_field)) != nullptr ||
      (location != nullptr && location->integer() == location_external)) {
    return false;
  }
  if (const std::string_view raw = patch.old_text(tensor_field::raw_data); !raw.empty())
    return raw == tensor.bytes;
  Model scratch;
  const Tensor& read = *RecordParser(scratch).parse_tensor(tensor.encoded);
  return read.dtype == tensor.dtype && read.bytes == tensor.bytes &&
         std::ranges::equal(read.strings, tensor.strings);
}

void set_data(Patch& patch, const Model& model, const Tensor& tensor) {
  if (tensor.place == DataPlace::memory && tensor.flaw.empty()) {
    if (has_data_as_read(tensor, patch)) return;
    drop_data(patch);
    if (tensor.dtype != DType::string)
      patch.replace(tensor_field::raw_data).add_bytes(tensor_field::raw_data, tensor.bytes);
    WireMessage& strings = patch.replace(tensor_field::string_data);
    for (const std::string_view text : tensor.strings) strings.add_bytes(tensor_field::string_data, text);
  } else if (const Field* marker = patch.old(varint_tag(payload_marker_field))) {
    const auto number = static_cast<std::uint32_t>(marker->value);
    patch.replace(number).add_range(number, model.payloads[tensor.payload]);
    patch.replace(payload_marker_field);
  }
}

WireMessage encode_sparse_tensor(const Model& model, const Tensor& tensor, const Relocate& relocate) {
  Patch patch(tensor.encoded);
  // ONNX's checker and loader do not look for the parts in another file.
  const Relocate if_external = [&](const Tensor& part) {
    return part.place == DataPlace::external_file ? relocate(part) : std::nullopt;
  };
  const auto set_part = [&](std::uint32_t number, const Tensor& part) {
    if (!tensor.encoded.empty() && patch.old(bytes_tag(number)) == nullptr) return;
    patch.replace(number).add_message(number, encode_tensor(model, part, if_external));
  };
  Tensor values = *tensor.sparse->values;
  values.name = tensor.name;
  set_part(sparse_tensor_field::values, values);
  if (tensor.sparse->indices != nullptr) set_part(sparse_tensor_field::indices, *tensor.sparse->indices);
  set_dims(patch, sparse_tensor_field::dims, tensor.dims);
  return patch.finish();
}

}  // namespace

WireMessage encode_tensor(const Model& model, const Tensor& tensor, const Relocate& relocate) {
  if (tensor.sparse != nullptr) return encode_sparse_tensor(model, tensor, relocate);
  Patch patch(tensor.encoded);
  set_dims(patch, tensor_field::dims, tensor.dims);
  if (tensor.dtype != DType::unknown) patch.set_integer(tensor_field::data_type, code_of(tensor.dtype));
  patch.set_text(tensor_field::name, tensor.name.text());
  if (const std::optional<Relocation> place = relocate(tensor)) {
    move_data(patch, *place);
  } else {
    set_data(patch, model, tensor);
  }
  return patch.finish();
}

}  // namespace graphlens::onnx
