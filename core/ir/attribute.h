#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <variant>

#include "core/ir/declaration.h"
#include "core/ir/name.h"
#include "core/ir/tensor.h"

namespace graphlens {

struct Attribute;
struct Graph;

enum class AttributeKind : std::uint8_t {
  undefined,
  integer,
  real,
  string,
  tensor,
  sparse_tensor,
  graph,
  type,
  /// In `integers`, as 0 and 1.
  boolean,
  /// In `integers`, as `DType`s.
  dtype,
  /// In `types`, which have no dtype.
  shape,
  /// In `strings`; not text.
  bytes,
  /// In `groups`: a function's name, and the attributes that it is called with.
  function,
  group,
  // A list of one of these is a list of lists.
  integer_list,
  real_list,
  description,
};

/// Named attributes within an attribute.
struct AttributeGroup {
  Name name;
  std::span<const Attribute> attributes;
};

struct AttributeType {
  AttributeKind kind = AttributeKind::undefined;
  bool is_list = false;

  bool operator==(const AttributeType&) const = default;
};

/// "an integer", "a list of floats"
std::string_view format_as(AttributeType type);

/// A single value is a list of one; `type.is_list` tells them apart. The accessors of other kinds are empty.
struct Attribute {
  using Values = std::variant<std::monostate, std::span<const std::int64_t>, std::span<const float>,
                              std::span<const std::string_view>, std::span<const Tensor* const>,
                              std::span<const Graph* const>, std::span<const DeclaredType>,
                              std::span<const AttributeGroup>, std::span<const std::span<const std::int64_t>>,
                              std::span<const std::span<const float>>, std::span<const Declaration>>;

  Name name;
  AttributeType type;
  Values values;
  /// In a function's body: the function's attribute whose value this one takes.
  Name reference;
  /// What the reader found wrong with how the value is stored, as the end of a sentence; or empty.
  std::string_view flaw;
  /// See `Node::encoded`.
  std::string_view encoded;

  [[nodiscard]] std::span<const std::int64_t> integers() const { return list<std::int64_t>(); }
  [[nodiscard]] std::span<const float> reals() const { return list<float>(); }
  [[nodiscard]] std::span<const std::string_view> strings() const { return list<std::string_view>(); }
  [[nodiscard]] std::span<const Tensor* const> tensors() const { return list<const Tensor*>(); }
  [[nodiscard]] std::span<const Graph* const> graphs() const { return list<const Graph*>(); }
  [[nodiscard]] std::span<const DeclaredType> types() const { return list<DeclaredType>(); }
  [[nodiscard]] std::span<const AttributeGroup> groups() const { return list<AttributeGroup>(); }
  [[nodiscard]] std::span<const std::span<const std::int64_t>> integer_lists() const {
    return list<std::span<const std::int64_t>>();
  }
  [[nodiscard]] std::span<const std::span<const float>> real_lists() const {
    return list<std::span<const float>>();
  }
  [[nodiscard]] std::span<const Declaration> descriptions() const { return list<Declaration>(); }

  /// Unknown unless it holds dtypes, and that many.
  [[nodiscard]] DType dtype(std::size_t position = 0) const {
    const bool is_there = type.kind == AttributeKind::dtype && position < integers().size();
    return is_there ? static_cast<DType>(integers()[position]) : DType::unknown;
  }
  /// How many values it holds, of whatever kind.
  [[nodiscard]] std::size_t size() const;

 private:
  template <class T>
  [[nodiscard]] std::span<const T> list() const {
    const auto* held = std::get_if<std::span<const T>>(&values);
    return held != nullptr ? *held : std::span<const T>();
  }
};

const Attribute* find_attribute(std::span<const Attribute> attributes, std::string_view name);

}  // namespace graphlens
