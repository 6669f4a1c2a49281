#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/ir/declaration.h"
#include "core/ir/dtype.h"
#include "core/symbolic/dim.h"

namespace graphlens {

class Store;

using Dims = std::vector<Dim>;
/// Nothing where even the rank is unknown.
using Shape = std::optional<Dims>;

/// What is known of a value's type. Every part may be unknown.
struct Type {
  TypeKind kind = TypeKind::unknown;
  /// Of a tensor's elements, or of a map's keys.
  DType dtype = DType::unknown;
  Shape shape;
  /// Valid as long as the model is.
  Name layout;
  /// What a sequence, optional or map holds; null if unknown.
  std::shared_ptr<const Type> element;

  static Type tensor(DType dtype, Shape shape = std::nullopt);
  static Type holding(TypeKind kind, Type element);

  [[nodiscard]] bool is_tensor() const { return kind == TypeKind::tensor || kind == TypeKind::sparse_tensor; }
  [[nodiscard]] std::uint64_t hash() const;
  bool operator==(const Type& other) const;
};

/// Negative sizes and placeholder symbols such as "?" become unknown.
Type type_of(const DeclaredType& declared);
/// The other way round; an expression becomes a symbol that spells it.
DeclaredType declare(Store& store, const Type& type);

Type without_shapes(Type type);
/// `type`, with what it leaves unknown taken from `other`.
Type refine(Type type, const Type& other);
/// What holds of a value that has either type.
Type common_type(const Type& a, const Type& b);
/// Whether the kinds or dtypes differ, at any depth.
bool dtypes_conflict(const Type& a, const Type& b);
/// Whether the ranks differ, or two numbers do, at any depth.
bool shapes_conflict(const Type& a, const Type& b);

Dim product(std::span<const Dim> dims);
/// Nothing unless all are numbers.
std::optional<std::vector<std::int64_t>> numbers_of(std::span<const Dim> dims);

/// "[batch, 3, ?]"
std::string to_string(std::span<const Dim> dims);
/// "float32[batch, 3]", "int64[]" for a scalar, "float32" for unknown rank, "sequence<float32[2]>", "?".
std::string format_as(const Type& type);

}  // namespace graphlens
