#include "core/types/type.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

#include "core/ir/store.h"
#include "core/support/hash.h"

namespace graphlens {
namespace {

/// Names that exporters give to every size they do not know, equal or not.
constexpr auto placeholders =
    std::to_array<std::string_view>({"", "?", "*", "-1", "None", "none", "unk", "unknown"});

Dim dim_of(const DeclaredDim& declared) {
  if (declared.size) return *declared.size >= 0 ? Dim(*declared.size) : Dim();
  return std::ranges::contains(placeholders, declared.symbol.text()) ? Dim()
                                                                     : Dim::symbol(declared.symbol.text());
}

bool same_kind(const Type& a, const Type& b) { return a.kind == b.kind || (a.is_tensor() && b.is_tensor()); }

bool same_rank(const Type& a, const Type& b) {
  return a.shape && b.shape && a.shape->size() == b.shape->size();
}

}  // namespace

Type Type::tensor(DType dtype, Shape shape) {
  return {.kind = TypeKind::tensor, .dtype = dtype, .shape = std::move(shape)};
}

Type Type::holding(TypeKind kind, Type element) {
  return {.kind = kind, .element = std::make_shared<const Type>(std::move(element))};
}

std::uint64_t Type::hash() const {
  std::uint64_t hash = hash_mix(std::to_underlying(kind), std::to_underlying(dtype));
  if (shape) {
    hash = hash_mix(hash, shape->size());
    for (const Dim& dim : *shape) hash = hash_mix(hash, dim.hash());
  }
  return element ? hash_mix(hash, element->hash()) : hash;
}

bool Type::operator==(const Type& other) const {
  return kind == other.kind && dtype == other.dtype && shape == other.shape &&
         layout.text() == other.layout.text() &&
         (element == other.element || (element && other.element && *element == *other.element));
}

Type type_of(const DeclaredType& declared) {
  Type type{.kind = declared.kind, .dtype = declared.dtype, .layout = declared.layout};
  if (declared.has_shape) {
    Dims& dims = type.shape.emplace();
    dims.reserve(declared.dims.size());
    for (const DeclaredDim& dim : declared.dims) dims.push_back(dim_of(dim));
  }
  if (declared.element != nullptr) type.element = std::make_shared<const Type>(type_of(*declared.element));
  return type;
}

DeclaredType declare(Store& store, const Type& type) {
  std::vector<DeclaredDim> dims;
  for (const Dim& dim : type.shape.value_or(Dims())) {
    DeclaredDim& declared = dims.emplace_back();
    if (dim.is_number()) declared.size = dim.number();
    if (dim.is_symbolic()) declared.symbol = store.intern(format_as(dim));
  }
  return {.kind = type.kind,
          .dtype = type.dtype,
          .has_shape = type.shape.has_value(),
          .dims = store.copy(dims),
          .layout = store.intern(type.layout.text()),
          .element = type.element ? store.add(declare(store, *type.element)) : nullptr};
}

Type without_shapes(Type type) {
  type.shape.reset();
  if (type.element) type.element = std::make_shared<const Type>(without_shapes(*type.element));
  return type;
}

Type refine(Type type, const Type& other) {
  if (type.kind == TypeKind::unknown) return other;
  if (!same_kind(type, other)) return type;
  if (type.dtype == DType::unknown) type.dtype = other.dtype;
  if (type.layout.empty()) type.layout = other.layout;
  if (!type.shape) {
    type.shape = other.shape;
  } else if (other.shape && same_rank(type, other)) {
    for (std::size_t axis = 0; axis < type.shape->size(); ++axis) {
      if (!(*type.shape)[axis].is_known()) (*type.shape)[axis] = (*other.shape)[axis];
    }
  }
  if (other.element) {
    type.element =
        type.element ? std::make_shared<const Type>(refine(*type.element, *other.element)) : other.element;
  }
  return type;
}

Type common_type(const Type& a, const Type& b) {
  if (!same_kind(a, b)) return {};
  Type common{.kind = a.kind, .dtype = a.dtype == b.dtype ? a.dtype : DType::unknown};
  if (a.layout.text() == b.layout.text()) common.layout = a.layout;
  if (a.shape && b.shape && same_rank(a, b)) {
    Dims& dims = common.shape.emplace(*a.shape);
    for (std::size_t axis = 0; axis < dims.size(); ++axis) {
      if (dims[axis] != (*b.shape)[axis]) dims[axis] = {};
    }
  }
  if (a.element && b.element)
    common.element = std::make_shared<const Type>(common_type(*a.element, *b.element));
  return common;
}

bool dtypes_conflict(const Type& a, const Type& b) {
  if (a.kind == TypeKind::unknown || b.kind == TypeKind::unknown) return false;
  if (!same_kind(a, b)) return true;
  if (a.dtype != b.dtype && a.dtype != DType::unknown && b.dtype != DType::unknown) return true;
  return a.element && b.element && dtypes_conflict(*a.element, *b.element);
}

bool shapes_conflict(const Type& a, const Type& b) {
  if (a.element && b.element) return shapes_conflict(*a.element, *b.element);
  if (!a.shape || !b.shape) return false;
  return !std::ranges::equal(*a.shape, *b.shape, [](const Dim& x, const Dim& y) { return !conflict(x, y); });
}

Dim product(std::span<const Dim> dims) {
  Dim total = 1;
  for (const Dim& dim : dims) total = total * dim;
  return total;
}

std::optional<std::vector<std::int64_t>> numbers_of(std::span<const Dim> dims) {
  if (!std::ranges::all_of(dims, &Dim::is_number)) return std::nullopt;
  std::vector<std::int64_t> numbers(dims.size());
  std::ranges::transform(dims, numbers.begin(), &Dim::number);
  return numbers;
}

std::string to_string(std::span<const Dim> dims) {
  std::string text = "[";
  for (const Dim& dim : dims) text += (text.size() > 1 ? ", " : "") + format_as(dim);
  return text + "]";
}

std::string format_as(const Type& type) {
  const auto tensor = [&] {
    return std::string(name_of(type.dtype)) + (type.shape ? to_string(*type.shape) : "");
  };
  const auto element = [&] { return type.element ? format_as(*type.element) : "?"; };
  switch (type.kind) {
    case TypeKind::unknown: return "?";
    case TypeKind::tensor:
      return type.layout.empty() ? tensor() : fmt::format("{} {}", tensor(), type.layout);
    case TypeKind::sparse_tensor: return fmt::format("sparse<{}>", tensor());
    case TypeKind::sequence: return fmt::format("sequence<{}>", element());
    case TypeKind::map: return fmt::format("map<{}, {}>", type.dtype, element());
    case TypeKind::optional: return fmt::format("optional<{}>", element());
    case TypeKind::opaque: return "opaque";
  }
  std::unreachable();
}

}  // namespace graphlens
