#include "frontends/onnx/dtypes.h"
#include "frontends/onnx/reader/fields.h"
#include "frontends/onnx/reader/record_parser.h"

namespace graphlens::onnx {
namespace {

TypeKind kind_of(std::uint32_t tag) {
  switch (tag) {
    case bytes_tag(type_field::tensor): return TypeKind::tensor;
    case bytes_tag(type_field::sparse_tensor): return TypeKind::sparse_tensor;
    case bytes_tag(type_field::sequence): return TypeKind::sequence;
    case bytes_tag(type_field::map): return TypeKind::map;
    case bytes_tag(type_field::optional): return TypeKind::optional;
    case bytes_tag(type_field::opaque): return TypeKind::opaque;
    default: return TypeKind::unknown;
  }
}

}  // namespace

const Declaration* RecordParser::parse_declaration(std::string_view bytes) {
  Declaration declaration{.encoded = bytes};
  for (const Field& field : Fields(bytes)) {
    if (field.tag == bytes_tag(value_info_field::name))
      declaration.name = store_.intern_stored(field.content);
    if (field.tag == bytes_tag(value_info_field::type)) declaration.type = parse_type(field.content, 0);
  }
  return store_.add(declaration);
}

DeclaredType RecordParser::parse_type(std::string_view bytes, std::size_t depth) {
  require_nesting_within_limit(depth);
  DeclaredType type;
  for (const Field& variant : Fields(bytes)) {
    const TypeKind kind = kind_of(variant.tag);
    if (kind == TypeKind::unknown) continue;
    type = {.kind = kind};
    if (kind == TypeKind::opaque) continue;

    const bool is_tensor = kind == TypeKind::tensor || kind == TypeKind::sparse_tensor;
    const std::uint32_t element_tag =
        bytes_tag(kind == TypeKind::map ? pair_field::second : pair_field::first);
    for (const Field& field : Fields(variant.content)) {
      if (field.tag == varint_tag(pair_field::first)) {
        type.dtype = dtype_from_code(field.integer());
      } else if (is_tensor && field.tag == bytes_tag(pair_field::second)) {
        parse_shape(field.content, type);
      } else if (!is_tensor && field.tag == element_tag) {
        type.element = store_.add(parse_type(field.content, depth + 1));
      }
    }
  }
  return type;
}

void RecordParser::parse_shape(std::string_view bytes, DeclaredType& type) {
  declared_dims_.clear();
  for (const Field& entry : Fields(bytes)) {
    if (entry.tag != bytes_tag(pair_field::first)) continue;
    DeclaredDim& dim = declared_dims_.emplace_back();
    for (const Field& field : Fields(entry.content)) {
      if (field.tag == varint_tag(pair_field::first)) dim = {.size = field.integer()};
      if (field.tag == bytes_tag(pair_field::second)) dim = {.symbol = store_.intern(field.content)};
    }
  }
  type.has_shape = true;
  type.dims = store_.copy(declared_dims_);
}

}  // namespace graphlens::onnx
