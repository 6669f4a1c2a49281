#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <utility>

#include "core/ops/schema.h"

namespace graphlens::onnx {

/// A schema in a form that costs nothing until it is used.
///
/// Each list is of "name:type" items with spaces between. A name may end in a mark: '?' for optional, '*' for
/// variadic, '+' for variadic with mixed types, and '~' for such a port that may have no value. A port's type
/// is a type parameter or a dtype. A type parameter's is a set such as "float32,seq/map/int64/float32", or
/// the number of one in a table of sets. An attribute's type may be followed by its default: "ints=0,2,3".
struct Signature {
  std::string_view domain;
  std::string_view name;
  std::string_view inputs;
  std::string_view outputs;
  std::string_view attributes;
  std::string_view type_parameters;
  std::int64_t since_version = 1;
  bool is_deprecated = false;

  [[nodiscard]] constexpr auto key() const { return std::pair(domain, name); }
};

/// The schema has no rule.
OpSchema parse_signature(const Signature& signature, std::span<const std::string_view> type_sets = {});

}  // namespace graphlens::onnx
