#include "frontends/onnx/plugin/libonnx_types.h"

#include <onnx/onnx_pb.h>

#include <algorithm>

#include "frontends/onnx/dtypes.h"

namespace graphlens::onnx {

template <class TensorType>
void TypeBridge::tensor_to_proto(const Type& type, TensorType& proto) {
  proto.set_elem_type(code_of(type.dtype));
  if (!type.shape) return;
  auto& shape = *proto.mutable_shape();
  for (const Dim& dim : *type.shape) {
    auto& written = *shape.add_dim();
    if (dim.is_number()) written.set_dim_value(dim.number());
    if (!dim.is_symbolic()) continue;
    written.set_dim_param(format_as(dim));
    symbols_.push_back(dim);
  }
}

template <class TensorType>
Type TypeBridge::tensor_from_proto(const TensorType& proto) const {
  Type type = Type::tensor(dtype_from_code(proto.elem_type()));
  if (!proto.has_shape()) return type;
  Dims& dims = type.shape.emplace();
  for (const auto& written : proto.shape().dim()) {
    Dim& dim = dims.emplace_back();
    if (written.has_dim_value() && written.dim_value() >= 0) dim = written.dim_value();
    if (!written.has_dim_param()) continue;
    const auto sent = std::ranges::find_if(
        symbols_, [&](const Dim& symbol) { return format_as(symbol) == written.dim_param(); });
    if (sent != symbols_.end()) dim = *sent;
  }
  return type;
}

void TypeBridge::to_proto(const Type& type, ::onnx::TypeProto& proto) {
  const Type element = type.element ? *type.element : Type();
  switch (type.kind) {
    case TypeKind::unknown: break;
    case TypeKind::tensor: tensor_to_proto(type, *proto.mutable_tensor_type()); break;
    case TypeKind::sparse_tensor: tensor_to_proto(type, *proto.mutable_sparse_tensor_type()); break;
    case TypeKind::sequence: to_proto(element, *proto.mutable_sequence_type()->mutable_elem_type()); break;
    case TypeKind::optional: to_proto(element, *proto.mutable_optional_type()->mutable_elem_type()); break;
    case TypeKind::opaque: proto.mutable_opaque_type(); break;
    case TypeKind::map:
      proto.mutable_map_type()->set_key_type(code_of(type.dtype));
      to_proto(element, *proto.mutable_map_type()->mutable_value_type());
      break;
  }
}

Type TypeBridge::from_proto(const ::onnx::TypeProto& proto) const {
  if (proto.has_tensor_type()) return tensor_from_proto(proto.tensor_type());
  if (proto.has_sparse_tensor_type()) return tensor_from_proto(proto.sparse_tensor_type());
  if (proto.has_sequence_type())
    return Type::holding(TypeKind::sequence, from_proto(proto.sequence_type().elem_type()));
  if (proto.has_optional_type())
    return Type::holding(TypeKind::optional, from_proto(proto.optional_type().elem_type()));
  if (!proto.has_map_type()) return {.kind = proto.has_opaque_type() ? TypeKind::opaque : TypeKind::unknown};
  Type map = Type::holding(TypeKind::map, from_proto(proto.map_type().value_type()));
  map.dtype = dtype_from_code(proto.map_type().key_type());
  return map;
}

}  // namespace graphlens::onnx
