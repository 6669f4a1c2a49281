#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "core/ir/dtype.h"
#include "core/ir/name.h"

namespace graphlens {

enum class TypeKind : std::uint8_t { unknown, tensor, sparse_tensor, sequence, map, optional, opaque };

/// A number, a symbol, or neither.
struct DeclaredDim {
  std::optional<std::int64_t> size;
  Name symbol;
};

/// A type as the file states it, right or wrong. What holds is a `Type` (core/types/type.h).
struct DeclaredType {
  TypeKind kind = TypeKind::unknown;
  /// Of a tensor's elements, or of a map's keys.
  DType dtype = DType::unknown;
  bool has_shape = false;
  std::span<const DeclaredDim> dims;
  /// NCHW, NHWC and the like, where the format has layouts.
  Name layout;
  /// What a sequence, optional or map holds.
  const DeclaredType* element = nullptr;
};

/// A named value with its stated type: a graph's input or output, or a note on a value within it.
struct Declaration {
  Name name;
  DeclaredType type;
  /// See `Node::encoded`.
  std::string_view encoded;
};

}  // namespace graphlens
