#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "core/io/weights.h"
#include "core/io/writer.h"
#include "frontends/ge/dtypes.h"
#include "frontends/ge/layouts.h"
#include "frontends/ge/ports.h"
#include "frontends/ge/string_tensors.h"
#include "frontends/ge/writer/encode_attribute.h"
#include "frontends/ge/writer/encoder.h"

namespace graphlens::ge {
namespace {

/// Changes to a descriptor's attributes.
class AttributeEdits {
 public:
  void drop(std::string_view key) { dropped_.push_back(key); }

  void set(std::string_view key, const Attribute& value) {
    drop(key);
    add_entry(added_, desc_field::attr, key, encode_value(value));
  }

  void set_text(std::string_view key, std::string_view text) {
    if (text.empty()) {
      drop(key);
    } else {
      set(key, {.type = {AttributeKind::string}, .values = std::span<const std::string_view>(&text, 1)});
    }
  }

  void set_origin_shape(const DeclaredType& origin) {
    const std::int64_t is_known = origin.has_shape ? 1 : 0;
    set("origin_shape_initialized", {.type = {AttributeKind::boolean}, .values = std::span(&is_known, 1)});
    drop("origin_shape");
    const std::vector<std::int64_t> dims = dims_to_write(origin);
    if (origin.has_shape)
      set("origin_shape", {.type = {AttributeKind::integer, true}, .values = std::span(dims)});
  }

  void set_ranges(std::string_view key, std::span<const SizeRange> before,
                  std::span<const SizeRange> ranges) {
    if (std::ranges::equal(before, ranges)) return;
    std::vector<std::array<std::int64_t, 2>> bounds;
    for (const SizeRange& range : ranges) bounds.push_back({range.low, range.high});
    const std::vector<std::span<const std::int64_t>> rows(bounds.begin(), bounds.end());
    set(key, {.type = {AttributeKind::integer_list, true}, .values = std::span(rows)});
  }

  /// Returns the fields, for more to be added.
  proto::WireMessage& apply(proto::Patch& patch) {
    proto::WireMessage& fields = patch.replace(desc_field::attr);
    for (const std::string_view entry : patch.old_contents(desc_field::attr)) {
      if (!std::ranges::contains(dropped_, proto::bytes_in(entry, entry_field::key)))
        fields.add_bytes(desc_field::attr, entry);
    }
    fields.append(std::move(added_));
    return fields;
  }

 private:
  std::vector<std::string_view> dropped_;
  proto::WireMessage added_;
};

void set_shape_field(proto::Patch& patch, std::span<const std::int64_t> dims) {
  patch.replace(desc_field::shape).add_message(desc_field::shape, encode_shape(dims));
}

proto::WireMessage descriptor_of(const Tensor& tensor, std::string_view before) {
  proto::Patch patch(before);
  if (tensor.dtype != DType::unknown) patch.set_integer(desc_field::dtype, wire_number(tensor.dtype));
  if (before.empty() ||
      !std::ranges::equal(integers_in(patch.old_text(desc_field::shape), item_field), tensor.dims))
    set_shape_field(patch, tensor.dims);
  if (before.empty()) patch.set_text(desc_field::layout, any_layout);
  return patch.finish();
}

std::string packed_strings_of(const Tensor& tensor) {
  constexpr std::int64_t most_repeated = 1 << 24;
  std::vector<std::string_view> strings(tensor.strings.begin(), tensor.strings.end());
  const std::int64_t count = element_count(tensor.dims).value_or(0);
  if (tensor.repeats_last && count > std::ssize(strings)) {
    const std::string_view last = strings.empty() ? std::string_view() : strings.back();
    if (count > most_repeated / (1 + (std::ssize(last) / 16)))
      throw WriteError(fmt::format("cannot write a constant of {} strings: it is too large for GE", count));
    strings.resize(count, last);
  }
  return pack_strings(strings);
}

/// Whether it is a range of the model's file that is copied as it is, even if its size is wrong.
bool is_plain_payload(const Tensor& tensor) {
  return tensor.payload && tensor.encoding == DataEncoding::raw && !tensor.repeats_last;
}

}  // namespace

proto::WireMessage Encoder::encode_descriptor(const Declaration& port) {
  TensorDescription was;
  const DeclaredType before = parser_.parse_descriptor(port.encoded, was).type;
  if (is_unset(port)) {
    proto::Patch patch(before.kind == TypeKind::unknown ? port.encoded : std::string_view());
    if (before.kind != TypeKind::unknown) patch.set_text(desc_field::layout, reserved_layout);
    return patch.finish();
  }

  const DeclaredType& type = port.type;
  const TensorDescription& description = description_of(port);
  const DeclaredType& origin = description.origin;
  proto::Patch patch(port.encoded);
  AttributeEdits edits;
  const bool is_retyped = type.dtype != before.dtype || dims_to_write(type) != dims_to_write(before);
  if (is_retyped) {
    patch.set_integer(desc_field::dtype, wire_number(type.dtype));
    edits.drop("__tensor_desc_data_type__");
    patch.replace(desc_field::size);
    // With one, a scalar would be taken for a tensor that is yet to be inferred.
    if (type.has_shape && type.dims.empty() && !origin.has_shape) patch.replace(desc_field::device_type);
  }
  if (is_retyped || port.encoded.empty()) set_shape_field(patch, dims_to_write(type));
  if (type.layout.text() != before.layout.text()) {
    patch.set_text(desc_field::layout, type.layout.text());
    edits.drop("format_for_int");
  }
  if (origin.layout.text() != was.origin.layout.text()) {
    edits.set_text("origin_format", origin.layout.text());
    edits.drop("origin_format_for_int");
  }
  if (origin.dtype != was.origin.dtype)
    edits.set_text("origin_data_type", origin.dtype == DType::unknown ? "" : spelling_of(origin.dtype));
  if (dims_to_write(origin) != dims_to_write(was.origin)) edits.set_origin_shape(origin);
  edits.set_ranges("shape_range", was.shape_range, description.shape_range);
  edits.set_ranges("origin_shape_range", was.origin_shape_range, description.origin_shape_range);
  proto::WireMessage& attributes = edits.apply(patch);
  if (port.encoded.empty()) add_attributes(attributes, desc_field::attr, description.attributes);
  return patch.finish();
}

proto::WireMessage Encoder::encode_tensor(const Tensor& tensor, bool with_data) {
  proto::Patch patch(tensor.encoded);
  patch.replace(proto::payload_marker_field);
  patch.replace(tensor_field::desc)
      .add_message(tensor_field::desc, descriptor_of(tensor, patch.old_text(tensor_field::desc)));
  // Data that the reader could not make out is still among the old fields.
  if (tensor.place == DataPlace::absent && !tensor.payload) return patch.finish();
  proto::WireMessage& fields = patch.replace(tensor_field::data);
  if (with_data) add_data(fields, tensor);
  return patch.finish();
}

void Encoder::add_data(proto::WireMessage& fields, const Tensor& tensor) {
  if (tensor.dtype == DType::string && !tensor.payload) {
    fields.add_copy(tensor_field::data, packed_strings_of(tensor));
  } else if (tensor.place == DataPlace::memory && !tensor.repeats_last) {
    fields.add_bytes(tensor_field::data, tensor.bytes);
  } else {
    const std::uint64_t size =
        is_plain_payload(tensor) ? model_.payloads[tensor.payload].size : raw_size(tensor).value_or(0);
    fields.add_range(tensor_field::data, {streamed_.size(), size});
    streamed_.push_back(&tensor);
  }
}

void stream_data(const Model& model, const Tensor& tensor, const Task& task, const proto::Sink& sink) {
  if (!is_plain_payload(tensor)) {
    stream_weights(model, tensor, [&](std::string_view piece) {
      task.throw_if_cancelled();
      sink(piece);
    });
    return;
  }
  const auto reader = model.source->open();
  proto::copy_range(*reader, model.payloads[tensor.payload], task, sink);
  reader->verify_unchanged();
}

}  // namespace graphlens::ge
