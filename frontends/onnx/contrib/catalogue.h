#pragma once

#include <string_view>
#include <utility>
#include <vector>

#include "core/ops/schema.h"

namespace graphlens::onnx {

/// Each list is of "name:type" items with spaces between. A name may end in a mark: '?' for optional, '*' for
/// variadic, '+' for variadic with mixed types.
struct Signature {
  std::string_view domain;
  std::string_view name;
  std::string_view inputs;
  std::string_view outputs;
  std::string_view attributes;
  std::string_view type_parameters;

  [[nodiscard]] constexpr auto key() const { return std::pair(domain, name); }
};

/// An open schema, with onnxruntime's rule if it has an op of that name.
OpSchema schema_of(const Signature& signature);

/// An op that onnxruntime defines and ONNX does not: one of com.microsoft or com.microsoft.nchwc, or an extra
/// in the default domain (""). Null for any other. A schema is built when first asked for, and lives as long
/// as the program. Thread-safe.
const OpSchema* find_runtime_op(std::string_view domain, std::string_view op);

/// The names that `find_runtime_op` knows in the domain, for suggestions.
std::vector<std::string_view> runtime_op_names(std::string_view domain);

}  // namespace graphlens::onnx
