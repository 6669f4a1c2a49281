#include <array>

#include "frontends/onnx/dtypes.h"
#include "frontends/onnx/reader/fields.h"
#include "frontends/onnx/writer/encoder.h"

namespace graphlens::onnx {
namespace {

/// By `TypeKind`.
constexpr auto fields_by_kind =
    std::to_array<std::uint32_t>({0, type_field::tensor, type_field::sparse_tensor, type_field::sequence,
                                  type_field::map, type_field::optional, type_field::opaque});

WireMessage encode_dim(const DeclaredDim& dim, std::string_view old) {
  Patch patch(old);
  WireMessage& size = patch.replace(pair_field::first);
  if (dim.size) {
    size.add_integer(pair_field::first, *dim.size);
    patch.replace(pair_field::second);
  } else {
    patch.set_text(pair_field::second, dim.symbol.text());
  }
  return patch.finish();
}

WireMessage encode_shape(std::span<const DeclaredDim> dims, std::string_view old) {
  Patch patch(old);
  std::vector<std::string_view> old_dims = patch.old_contents(pair_field::first);
  // A denotation belongs to an axis of that very rank.
  if (old_dims.size() != dims.size()) old_dims.clear();
  WireMessage& fields = patch.replace(pair_field::first);
  for (std::size_t axis = 0; axis < dims.size(); ++axis) {
    fields.add_message(pair_field::first, encode_dim(dims[axis], item_at(old_dims, axis)));
  }
  return patch.finish();
}

void set_dtype(Patch& patch, DType dtype) {
  const Field* old = patch.old(varint_tag(pair_field::first));
  if (old == nullptr || dtype_from_code(old->integer()) != dtype)
    patch.set_integer(pair_field::first, code_of(dtype));
}

WireMessage encode_variant(const DeclaredType& type, std::string_view old) {
  Patch patch(old);
  if (type.kind == TypeKind::tensor || type.kind == TypeKind::sparse_tensor) {
    set_dtype(patch, type.dtype);
    WireMessage& shape = patch.replace(pair_field::second);
    if (type.has_shape)
      shape.add_message(pair_field::second, encode_shape(type.dims, patch.old_text(pair_field::second)));
  } else if (type.kind != TypeKind::opaque) {
    if (type.kind == TypeKind::map) set_dtype(patch, type.dtype);
    const std::uint32_t number = type.kind == TypeKind::map ? pair_field::second : pair_field::first;
    WireMessage& element = patch.replace(number);
    if (type.element != nullptr)
      element.add_message(number, encode_type(*type.element, patch.old_text(number)));
  }
  return patch.finish();
}

}  // namespace

WireMessage encode_type(const DeclaredType& type, std::string_view old) {
  Patch patch(old);
  const std::uint32_t wanted = fields_by_kind.at(static_cast<std::size_t>(type.kind));
  for (const std::uint32_t number : std::span(fields_by_kind).subspan(1)) {
    if (number == wanted) {
      patch.replace(number).add_message(number, encode_variant(type, patch.old_text(number)));
    } else if (patch.old(bytes_tag(number)) != nullptr) {
      patch.replace(number);
    }
  }
  return patch.finish();
}

}  // namespace graphlens::onnx
