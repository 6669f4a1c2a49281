#pragma once

#include "core/types/type.h"

namespace onnx {
class TypeProto;
}

namespace graphlens::onnx {

/// Carries types to libonnx and back. An expression travels as a symbol that spells it.
class TypeBridge {
 public:
  void to_proto(const Type& type, ::onnx::TypeProto& proto);
  /// A symbol that did not go out through this bridge is unknown.
  [[nodiscard]] Type from_proto(const ::onnx::TypeProto& proto) const;

 private:
  template <class TensorType>
  void tensor_to_proto(const Type& type, TensorType& proto);
  template <class TensorType>
  Type tensor_from_proto(const TensorType& proto) const;

  Dims symbols_;
};

}  // namespace graphlens::onnx
