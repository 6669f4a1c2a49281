#pragma once

#include <string_view>
#include <vector>

#include "frontends/onnx/ops/signature.h"

namespace graphlens::onnx {

/// An open schema, with onnxruntime's rule if it has an op of that name.
OpSchema schema_of(const Signature& signature);

/// An op that onnxruntime defines and ONNX does not: one of com.microsoft or com.microsoft.nchwc, or an extra
/// in the default domain (""). Null for any other. A schema is built when first asked for, and lives as long
/// as the program. Thread-safe.
const OpSchema* find_runtime_op(std::string_view domain, std::string_view op);

/// The names that `find_runtime_op` knows in the domain, for suggestions.
std::vector<std::string_view> runtime_op_names(std::string_view domain);

}  // namespace graphlens::onnx
