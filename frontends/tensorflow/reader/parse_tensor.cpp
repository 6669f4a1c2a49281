#include <fmt/format.h>

#include <algorithm>
#include <string>
#include <utility>

#include "frontends/protobuf/file_walker.h"
#include "frontends/tensorflow/dtypes.h"
#include "frontends/tensorflow/reader/record_parser.h"
#include "frontends/tensorflow/reader/stored_form.h"

namespace graphlens::tensorflow {
namespace {

/// In bytes. TensorFlow gives an element that is narrower than a byte a whole one.
std::size_t stored_width(DType dtype) { return std::max(1U, bits_of(dtype) / 8); }

bool lists_varints(std::uint32_t field) {
  using namespace tensor_field;
  return field == int_val || field == int64_val || field == bool_val || field == half_val ||
         field == uint32_val || field == uint64_val;
}

void append_listed(std::string& raw, const Field& field, std::size_t width) {
  if (!lists_varints(field.number())) {
    raw += field.content;
    return;
  }
  proto::for_each_varint(field, [&](std::int64_t value) {
    if (field.number() == tensor_field::bool_val) value = value != 0 ? 1 : 0;
    raw.append(reinterpret_cast<const char*>(&value), width);
  });
}

/// The values in the list for that dtype, side by side.
std::string listed_values(std::string_view fields, DType dtype) {
  const std::uint32_t number = list_field_for(dtype);
  const std::size_t width = stored_width(dtype);
  std::string raw;
  for (const Field& field : Fields(fields)) {
    if (field.number() == number) append_listed(raw, field, width);
  }
  raw.resize(raw.size() - (raw.size() % width));
  return raw;
}

std::string packed_narrow(std::string_view elements, unsigned bits) {
  std::string packed(((elements.size() * bits) + 7) / 8, '\0');
  for (std::size_t i = 0; i < elements.size(); ++i) {
    const unsigned element = static_cast<unsigned char>(elements[i]) & ((1U << bits) - 1);
    char& byte = packed[i * bits / 8];
    byte = static_cast<char>(static_cast<unsigned char>(byte) | (element << (i * bits % 8)));
  }
  return packed;
}

/// Gives a tensor its data, as TensorFlow decodes it: content wins over the list, lists for other dtypes do
/// not count, a short list repeats its last value, and a long one is cut.
class DataDecoder {
 public:
  /// `fields` are those of the tensor, in the store.
  DataDecoder(Tensor& tensor, std::size_t count, std::string_view fields, Store& store)
      : tensor_(tensor), count_(count), fields_(fields), store_(store), width_(stored_width(tensor.dtype)) {}

  void decode() {
    if (count_ == 0) return;
    const std::string_view content = bytes_in(fields_, tensor_field::content);
    if (tensor_.dtype == DType::string) {
      content.empty() ? decode_string_list() : decode_string_content(content);
    } else if (content.empty()) {
      decode_list();
    } else if (bits_of(tensor_.dtype) >= 8) {
      tensor_.bytes = content;
    } else if (content.size() == count_) {
      tensor_.bytes = store_.copy_text(packed_narrow(content, bits_of(tensor_.dtype)));
    } else {
      tensor_.flaw = store_.copy_text(
          fmt::format("has {} elements, stored as a byte each, but holds {} bytes", count_, content.size()));
    }
  }

 private:
  void decode_list() {
    std::string raw = listed_values(fields_, tensor_.dtype);
    const std::size_t listed = std::min(raw.size() / width_, count_);
    raw.resize(listed * width_);
    const unsigned bits = bits_of(tensor_.dtype);
    std::size_t wanted = count_ <= proto::largest_inline_payload / width_ ? count_ : listed;
    // What repeats is then a byte, which must hold the last value alone.
    if (bits < 8 && listed > 0) wanted = std::min(count_, std::max(wanted, ((listed + 7) / 8 * 8) + 8));
    const std::string last = listed > 0 ? raw.substr(raw.size() - width_) : std::string(width_, '\0');
    for (std::size_t i = listed; i < wanted; ++i) raw += last;
    tensor_.repeats_last = wanted < count_;
    tensor_.bytes = store_.copy_text(bits < 8 ? packed_narrow(raw, bits) : raw);
  }

  void decode_string_list() {
    constexpr std::size_t most_repeated = 64;
    std::vector<std::string_view> strings = all_in(fields_, tensor_field::string_val);
    if (strings.size() > count_ || count_ <= most_repeated) {
      const std::string_view last = strings.empty() ? std::string_view() : strings.back();
      strings.resize(count_, last);
    }
    tensor_.repeats_last = strings.size() < count_;
    tensor_.strings = store_.copy(strings);
  }

  /// All the lengths, then all the characters.
  void decode_string_content(std::string_view content) {
    std::vector<std::string_view> strings;
    try {
      std::string_view lengths = content;
      for (std::size_t i = 0; i < count_; ++i) proto::take_varint(content);
      for (std::size_t i = 0; i < count_; ++i) {
        const std::uint64_t length = proto::take_varint(lengths);
        if (length > content.size()) break;
        strings.push_back(content.substr(0, length));
        content.remove_prefix(length);
      }
    } catch (const proto::Malformed&) {
      strings.clear();
    }
    if (strings.size() == count_ && content.empty()) {
      tensor_.strings = store_.copy(strings);
    } else {
      tensor_.flaw = store_.copy_text(fmt::format("has content that does not hold its {} strings", count_));
    }
  }

  Tensor& tensor_;
  std::size_t count_;
  std::string_view fields_;
  Store& store_;
  std::size_t width_;
};

/// Whether a field that the reader skipped can be handed out later as it lies in the file.
bool can_stay_in_file(DType dtype, std::size_t count, std::uint32_t field, std::uint64_t size) {
  if (bits_of(dtype) < 8 || count == 0) return false;
  if (field == tensor_field::content) return true;
  if (field != list_field_for(dtype)) return false;
  constexpr std::uint64_t longest_varint = 10;
  if (lists_varints(field)) return size / longest_varint <= count;
  return size % stored_width(dtype) == 0 && size / stored_width(dtype) <= count;
}

}  // namespace

std::uint32_t list_field_for(DType dtype) {
  using namespace tensor_field;
  switch (dtype) {
    case DType::float32: return float_val;
    case DType::float64: return double_val;
    case DType::float16:
    case DType::bfloat16: return half_val;
    case DType::int64: return int64_val;
    case DType::uint32: return uint32_val;
    case DType::uint64: return uint64_val;
    case DType::boolean: return bool_val;
    case DType::string: return string_val;
    case DType::complex64: return scomplex_val;
    case DType::complex128: return dcomplex_val;
    default: return is_integer(storage_of(dtype)) ? int_val : float8_val;
  }
}

StoredForm stored_form(const Model& model, const Tensor& tensor) {
  const std::int64_t skipped = integer_in(tensor.encoded, proto::payload_marker_field);
  if (tensor.encoded.empty() || skipped == tensor_field::content ||
      !bytes_in(tensor.encoded, tensor_field::content).empty()) {
    return {};
  }
  if (tensor.dtype == DType::string) return {false, all_in(tensor.encoded, tensor_field::string_val).size()};
  const std::size_t width = stored_width(tensor.dtype);
  if (skipped == 0) return {false, listed_values(tensor.encoded, tensor.dtype).size() / width};
  if (!tensor.payload || tensor.encoding == DataEncoding::varint) return {false, std::nullopt};
  return {false, model.payloads[tensor.payload].size / width};
}

const Tensor* RecordParser::parse_tensor(std::string_view bytes) {
  Tensor tensor{.encoded = bytes};
  std::int64_t dtype_number = 0;
  DeclaredType shape{.has_shape = true};
  std::uint32_t skipped_field = 0;
  ByteRange skipped;
  for (const Field& field : Fields(bytes)) {
    if (field.tag == varint_tag(tensor_field::dtype)) dtype_number = field.integer();
    if (field.tag == bytes_tag(tensor_field::shape)) shape = parse_shape(field.content);
    if (field.tag != varint_tag(proto::payload_marker_field)) continue;
    if (payloads_.empty()) proto::throw_malformed("a tensor has a field of a reserved number");
    skipped_field = static_cast<std::uint32_t>(field.value);
    skipped = payloads_.front();
    payloads_ = payloads_.subspan(1);
  }
  sizes_.clear();
  for (const DeclaredDim& dim : shape.dims) sizes_.push_back(dim.size.value_or(-1));
  tensor.dims = store_.copy(sizes_);
  tensor.dtype = dtype_of(dtype_number);
  if (!shape.has_shape) tensor.flaw = "has a shape of unknown rank";
  if (tensor.dtype == DType::unknown) {
    tensor.flaw =
        dtype_number == 0
            ? "has no dtype"
            : store_.copy_text(fmt::format("has dtype {}, which TensorFlow does not define", dtype_number));
  }

  const std::optional<std::int64_t> count = element_count(tensor.dims);
  const bool is_handle = tensor.dtype == DType::resource || tensor.dtype == DType::variant;
  const bool can_decode = count && tensor.flaw.empty() && !is_handle;
  if (skipped_field != 0 &&
      (!can_decode || can_stay_in_file(tensor.dtype, *count, skipped_field, skipped.size))) {
    tensor.place = DataPlace::model_file;
    tensor.payload = model_.payloads.add(skipped);
    tensor.encoding = lists_varints(skipped_field) ? DataEncoding::varint : DataEncoding::raw;
    tensor.repeats_last = skipped_field != tensor_field::content &&
                          (lists_varints(skipped_field) || raw_size(tensor) != skipped.size);
  } else if (skipped_field != 0) {
    // With no payload, the record is never taken over by a later revision, whose data may differ.
    std::string field;
    proto::append_varint(field, bytes_tag(skipped_field));
    proto::append_varint(field, skipped.size);
    field += read_range(*model_.source, skipped);
    DataDecoder(tensor, *count, store_.copy_text(field.append(bytes)), store_).decode();
  } else if (can_decode) {
    DataDecoder(tensor, *count, bytes, store_).decode();
  }
  if (is_handle) tensor.place = DataPlace::absent;
  return store_.add(tensor);
}

}  // namespace graphlens::tensorflow
