#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <variant>

#include "core/ir/declaration.h"
#include "core/ir/name.h"
#include "core/ir/tensor.h"

namespace graphlens {

struct Graph;

enum class AttributeKind : std::uint8_t {
  undefined,
  integer,
  real,
  string,
  tensor,
  sparse_tensor,
  graph,
  type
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
                              std::span<const Graph* const>, std::span<const DeclaredType>>;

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

 private:
  template <class T>
  [[nodiscard]] std::span<const T> list() const {
    const auto* held = std::get_if<std::span<const T>>(&values);
    return held != nullptr ? *held : std::span<const T>();
  }
};

const Attribute* find_attribute(std::span<const Attribute> attributes, std::string_view name);

}  // namespace graphlens
