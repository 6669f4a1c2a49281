#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "core/ir/dtype.h"
#include "core/ir/name.h"

namespace graphlens {

struct TensorDescription;

enum class PortKind : std::uint8_t { required, optional, variadic };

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

/// The names of open sizes do not count.
inline bool same_shape(const DeclaredType& a, const DeclaredType& b) {
  return a.has_shape == b.has_shape &&
         std::ranges::equal(a.dims, b.dims, {}, &DeclaredDim::size, &DeclaredDim::size);
}

/// A name with a stated type: a graph's input or output, a note on a value within it, or a node's port.
struct Declaration {
  Name name;
  DeclaredType type;
  /// See `Node::encoded`.
  std::string_view encoded;
  /// What callers know the value as, where that is not its name: a signature's key, a function's result.
  Name alias;
  /// Null in most formats. See core/ir/description.h.
  const TensorDescription* description = nullptr;
};

}  // namespace graphlens
