#include <fmt/format.h>

#include <algorithm>

#include "core/ir/elements.h"
#include "core/support/parsing.h"
#include "frontends/onnx/dtypes.h"
#include "frontends/onnx/reader/external_data.h"
#include "frontends/onnx/reader/fields.h"
#include "frontends/onnx/reader/record_parser.h"

namespace graphlens::onnx {
namespace {

using namespace tensor_field;

/// Empty for the fields that hold no data.
std::string_view data_field_name(std::uint32_t number) {
  switch (number) {
    case float_data: return "float_data";
    case int32_data: return "int32_data";
    case string_data: return "string_data";
    case int64_data: return "int64_data";
    case raw_data: return "raw_data";
    case double_data: return "double_data";
    case uint64_data: return "uint64_data";
    default: return {};
  }
}

std::uint32_t typed_field_for(DType dtype) {
  switch (dtype) {
    case DType::float32:
    case DType::complex64: return float_data;
    case DType::float64:
    case DType::complex128: return double_data;
    case DType::int64: return int64_data;
    case DType::uint32:
    case DType::uint64: return uint64_data;
    case DType::string: return string_data;
    default: return int32_data;
  }
}

bool holds_varints(std::uint32_t number) {
  return number == int32_data || number == int64_data || number == uint64_data;
}

/// Brings data that is in a typed field, packed or not, into raw form.
void gather_typed_data(Tensor& tensor, std::uint32_t number, Store& store) {
  const unsigned unit = std::max(1U, bits_of(tensor.dtype) / 8);
  std::string raw;
  std::vector<std::string_view> strings;
  for (const Field& field : Fields(tensor.encoded)) {
    if (field.number() != number) continue;
    if (number == string_data) {
      strings.push_back(field.content);
    } else if (holds_varints(number)) {
      for_each_varint(field,
                      [&](std::int64_t value) { raw.append(reinterpret_cast<const char*>(&value), unit); });
    } else {
      raw += field.content;
    }
  }
  tensor.bytes = store.copy_text(bits_of(tensor.dtype) == 6 ? pack_six_bits(raw) : raw);
  tensor.strings = store.copy(strings);
}

void parse_external_data(Tensor& tensor, Store& store) {
  ExternalData external;
  for (const Field& field : Fields(tensor.encoded)) {
    if (field.tag != bytes_tag(external_data)) continue;
    const auto [key, value] = parse_property(field.content);
    if (key == "location") external.location = store.intern(value);
    if ((key != "offset" && key != "length") || value.empty()) continue;

    const auto number = parse_number<std::uint64_t>(value);
    if (!number) {
      tensor.flaw =
          store.copy_text(fmt::format("gives its {} as '{}', which is no number of bytes", key, value));
    } else if (key == "offset") {
      external.offset = *number;
    } else {
      external.length = number;
    }
  }
  if (external.location.empty()) tensor.flaw = "is stored externally, but names no file";
  tensor.place = DataPlace::external_file;
  tensor.external = store.add(external);
}

/// Which data fields a tensor has.
struct Stored {
  std::uint32_t field = 0;
  std::uint32_t other_field = 0;
  bool is_external = false;

  void add(std::uint32_t number) {
    if (field != 0 && field != number) other_field = field;
    field = number;
  }
};

void settle_data(Tensor& tensor, const Stored& stored, Store& store) {
  const std::string_view field_name = data_field_name(stored.field);
  const std::uint32_t typed_field = typed_field_for(tensor.dtype);
  std::string flaw;
  if (stored.is_external) {
    parse_external_data(tensor, store);
    if (stored.field != 0) flaw = fmt::format("is stored externally, yet also has data in {}", field_name);
  } else if (stored.other_field != 0) {
    flaw = fmt::format("has data in both {} and {}", data_field_name(stored.other_field), field_name);
  } else if (stored.field != 0 && stored.field != typed_field &&
             (stored.field != raw_data || tensor.dtype == DType::string)) {
    flaw = fmt::format("is {}, whose data belongs in {}, but has it in {}", tensor.dtype,
                       data_field_name(typed_field), field_name);
  } else if (tensor.payload) {
    tensor.place = DataPlace::model_file;
    tensor.encoding = holds_varints(stored.field) ? DataEncoding::varint : DataEncoding::raw;
  } else if (stored.field == typed_field) {
    gather_typed_data(tensor, stored.field, store);
  }
  if (flaw.empty()) return;
  tensor.flaw = store.copy_text(flaw);
  tensor.bytes = {};
}

}  // namespace

const Tensor* RecordParser::parse_tensor(std::string_view bytes) {
  Tensor tensor{.encoded = bytes};
  Stored stored;
  std::int64_t dtype_code = 0;
  dims_.clear();
  for (const Field& field : Fields(bytes)) {
    switch (field.tag) {
      case varint_tag(dims):
      case bytes_tag(dims): for_each_varint(field, [&](std::int64_t dim) { dims_.push_back(dim); }); break;
      case varint_tag(data_type): dtype_code = field.integer(); break;
      case bytes_tag(name): tensor.name = store_.intern_stored(field.content); break;
      case varint_tag(data_location): stored.is_external = field.value == 1; break;
      case varint_tag(payload_marker_field):
        if (payloads_.empty()) throw_malformed("a tensor has a field of a reserved number");
        tensor.payload = model_.payloads.add(payloads_.front());
        payloads_ = payloads_.subspan(1);
        stored.add(static_cast<std::uint32_t>(field.value));
        break;
      case bytes_tag(raw_data): tensor.bytes = field.content; [[fallthrough]];
      default:
        const bool is_empty_list =
            field.size == 0 && field.tag == bytes_tag(field.number()) && field.number() != string_data;
        if (!is_empty_list && !data_field_name(field.number()).empty()) stored.add(field.number());
    }
  }
  tensor.dims = store_.copy(dims_);
  tensor.dtype = dtype_from_code(dtype_code);
  settle_data(tensor, stored, store_);
  saw_external_data_ |= stored.is_external;
  if (stored.is_external && data_files_ != nullptr)
    tensor.bytes = store_.copy_text(data_files_->read_if_small(tensor));
  if (tensor.dtype == DType::unknown) {
    tensor.flaw = dtype_code == 0
                      ? "has no dtype"
                      : store_.copy_text(fmt::format("has dtype {}, which ONNX does not define", dtype_code));
  }
  return store_.add(tensor);
}

const Tensor* RecordParser::parse_sparse_tensor(std::string_view bytes) {
  Tensor tensor{.encoded = bytes};
  SparseData parts;
  std::vector<std::int64_t> dense_dims;
  for (const Field& field : Fields(bytes)) {
    if (field.tag == bytes_tag(sparse_tensor_field::values)) parts.values = parse_tensor(field.content);
    if (field.tag == bytes_tag(sparse_tensor_field::indices)) parts.indices = parse_tensor(field.content);
    if (field.number() == sparse_tensor_field::dims)
      for_each_varint(field, [&](std::int64_t dim) { dense_dims.push_back(dim); });
  }
  if (parts.values == nullptr) parts.values = parse_tensor({});
  tensor.name = parts.values->name;
  tensor.dtype = parts.values->dtype;
  tensor.dims = store_.copy(dense_dims);
  tensor.sparse = store_.add(parts);
  return store_.add(tensor);
}

}  // namespace graphlens::onnx
