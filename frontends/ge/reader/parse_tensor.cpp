#include <algorithm>
#include <array>

#include "frontends/ge/dtypes.h"
#include "frontends/ge/layouts.h"
#include "frontends/ge/reader/record_parser.h"
#include "frontends/ge/string_tensors.h"

namespace graphlens::ge {
namespace {

struct ShownField {
  std::uint32_t number;
  std::string_view name;
};

/// An attribute of such a name wins over the field, so the IR holds both as attributes.
constexpr auto shown_fields = std::to_array<ShownField>({{desc_field::size, "size"},
                                                         {desc_field::weight_size, "weight_size"},
                                                         {desc_field::reuse_input, "reuse_input"},
                                                         {desc_field::data_offset, "data_offset"}});

/// What the IR has other places for.
constexpr auto modelled_attributes = std::to_array<std::string_view>(
    {"origin_format", "origin_shape", "origin_shape_initialized", "origin_data_type", "format_for_int",
     "origin_format_for_int", "shape_range", "origin_shape_range", "__tensor_desc_data_type__"});

}  // namespace

/// A tensor descriptor as it stands.
struct RecordParser::Descriptor {
  std::int64_t dtype = 0;
  bool has_shape = false;
  std::vector<std::int64_t> dims;
  std::string_view layout;
  /// GE states one in each descriptor that it writes.
  bool has_device = false;
  std::vector<Attribute> attributes;

  [[nodiscard]] const Attribute* attribute(std::string_view name) const {
    return find_attribute(attributes, name);
  }

  [[nodiscard]] std::optional<std::int64_t> integer(std::string_view name) const {
    const Attribute* found = attribute(name);
    if (found == nullptr || found->integers().size() != 1) return std::nullopt;
    return found->integers().front();
  }

  [[nodiscard]] std::string_view string(std::string_view name) const {
    const Attribute* found = attribute(name);
    return found != nullptr && found->strings().size() == 1 ? found->strings().front() : std::string_view();
  }

  [[nodiscard]] DType stated_dtype() const {
    const auto legacy = integer("__tensor_desc_data_type__");
    return legacy ? dtype_of_api(*legacy) : dtype_of_wire(dtype);
  }

  /// The number wins over the name, which may end in ":32" for a sub-format.
  [[nodiscard]] std::string_view layout_from(std::string_view number_attribute, std::string_view name) const {
    const std::string_view numbered = layout_numbered(integer(number_attribute).value_or(-1));
    return numbered.empty() ? name.substr(0, name.find(':')) : numbered;
  }

  [[nodiscard]] bool has_origin_shape() const {
    return attribute("origin_shape") != nullptr && integer("origin_shape_initialized") != 0;
  }

  /// Until GE has inferred a tensor, its descriptor says that it is a scalar, and as a rule a float.
  [[nodiscard]] bool awaits_inference() const {
    return has_device && dims.empty() && !(has_shape && has_origin_shape()) &&
           integer("size").value_or(0) == 0;
  }
};

RecordParser::Descriptor RecordParser::scan_descriptor(std::string_view bytes) {
  Descriptor descriptor{.attributes = parse_attributes(bytes, desc_field::attr)};
  for (const proto::Field& field : proto::Fields(bytes)) {
    switch (field.tag) {
      case proto::varint_tag(desc_field::dtype): descriptor.dtype = field.integer(); break;
      case proto::bytes_tag(desc_field::layout): descriptor.layout = field.content; break;
      case proto::bytes_tag(desc_field::device_type): descriptor.has_device = true; break;
      case proto::bytes_tag(desc_field::shape):
        descriptor.has_shape = true;
        for (const proto::Field& dim : proto::Fields(field.content)) {
          if (dim.number() == item_field)
            proto::for_each_varint(dim, [&](std::int64_t size) { descriptor.dims.push_back(size); });
        }
        break;
      default:
        const auto* shown = std::ranges::find(shown_fields, field.number(), &ShownField::number);
        if (shown == shown_fields.end() || field.value == 0 || descriptor.attribute(shown->name) != nullptr)
          break;
        descriptor.attributes.push_back({.name = store_.intern(shown->name),
                                         .type = {AttributeKind::integer},
                                         .values = store_.copy(std::array{field.integer()})});
    }
  }
  return descriptor;
}

void RecordParser::set_dims(DeclaredType& type, std::span<const std::int64_t> dims) {
  type.has_shape = dims.size() != 1 || (dims.front() != unknown_rank && dims.front() != dummy_shape);
  if (!type.has_shape) return;
  std::vector<DeclaredDim> declared(dims.size());
  for (std::size_t axis = 0; axis < dims.size(); ++axis) {
    if (dims[axis] != unknown_size && dims[axis] != unknown_rank) declared[axis].size = dims[axis];
  }
  type.dims = store_.copy(declared);
}

std::span<const SizeRange> RecordParser::parse_ranges(const Attribute* attribute) {
  if (attribute == nullptr) return {};
  std::vector<SizeRange> ranges;
  for (const auto bounds : attribute->integer_lists())
    ranges.push_back(bounds.size() == 2 ? SizeRange{bounds[0], bounds[1]} : SizeRange());
  return store_.copy(ranges);
}

Declaration RecordParser::parse_descriptor(std::string_view bytes, TensorDescription& description) {
  Descriptor descriptor = scan_descriptor(bytes);
  const std::string_view layout = descriptor.layout_from("format_for_int", descriptor.layout);
  if (descriptor.dtype == 0 && layout == reserved_layout) return {.encoded = bytes};

  DeclaredType type{
      .kind = TypeKind::tensor, .dtype = descriptor.stated_dtype(), .layout = store_.intern(layout)};
  DeclaredType& origin = description.origin;
  origin.dtype = dtype_spelt(descriptor.string("origin_data_type"));
  origin.layout =
      store_.intern(descriptor.layout_from("origin_format_for_int", descriptor.string("origin_format")));
  if (!descriptor.awaits_inference()) {
    if (descriptor.has_shape) set_dims(type, descriptor.dims);
    if (descriptor.has_origin_shape()) set_dims(origin, descriptor.attribute("origin_shape")->integers());
  } else if (type.dtype == DType::float32 && origin.dtype == DType::unknown) {
    type.dtype = DType::unknown;
  }
  if (origin.dtype != DType::unknown || origin.has_shape || !origin.layout.empty())
    origin.kind = TypeKind::tensor;
  description.shape_range = parse_ranges(descriptor.attribute("shape_range"));
  description.origin_shape_range = parse_ranges(descriptor.attribute("origin_shape_range"));

  std::erase_if(descriptor.attributes, [](const Attribute& attribute) {
    return std::ranges::contains(modelled_attributes, attribute.name.text());
  });
  description.attributes = store_.copy(descriptor.attributes);
  return {.type = type, .encoded = bytes};
}

const Tensor* RecordParser::parse_tensor(std::string_view bytes) {
  const Descriptor descriptor = scan_descriptor(proto::bytes_in(bytes, tensor_field::desc));
  Tensor tensor{.dims = store_.copy(descriptor.dims), .dtype = descriptor.stated_dtype(), .encoded = bytes};
  for (const proto::Field& field : proto::Fields(bytes)) {
    if (field.tag == proto::bytes_tag(tensor_field::data)) tensor.bytes = field.content;
    if (field.tag != proto::varint_tag(proto::payload_marker_field)) continue;
    if (payloads_.empty()) proto::throw_malformed("a field has an impossible number");
    tensor.place = DataPlace::model_file;
    tensor.payload = model_.payloads.add(payloads_.front());
    payloads_ = payloads_.subspan(1);
  }

  if (bits_of(tensor.dtype) == 0) {
    // Data that cannot be made out stays where the writer finds it.
    const auto count = element_count(tensor.dims);
    const auto strings =
        tensor.dtype == DType::string && count ? unpack_strings(tensor.bytes, *count) : std::nullopt;
    if (strings) tensor.strings = store_.copy(*strings);
    tensor.place = strings ? DataPlace::memory : DataPlace::absent;
    tensor.bytes = {};
  } else if (tensor.place == DataPlace::memory && tensor.bytes.empty() && element_count(tensor.dims) != 0) {
    tensor.place = DataPlace::absent;
    if (weights_ && depth_ == 1) place_in_weights(tensor, descriptor);
  }
  return store_.add(tensor);
}

void RecordParser::place_in_weights(Tensor& tensor, const Descriptor& descriptor) {
  const auto size = raw_size(tensor);
  // It may be padded. One that is shorter has been compressed.
  if (!size || std::cmp_less(descriptor.integer("weight_size").value_or(0), *size)) return;
  const auto offset = static_cast<std::uint64_t>(
      descriptor.integer("merged_offset").value_or(descriptor.integer("data_offset").value_or(0)));
  if (offset > weights_->size || *size > weights_->size - offset) {
    tensor.place = DataPlace::memory;
    tensor.flaw = "has its data past the end of the file's weights";
    return;
  }
  tensor.place = DataPlace::model_file;
  tensor.payload = model_.payloads.add({weights_->offset + offset, *size});
}

}  // namespace graphlens::ge
