#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "core/ops/dialect.h"

/// ONNX's schemas. Each is parsed from a generated table, and joined with its rule, when first asked for.
/// Thread-safe.
namespace graphlens::onnx {

OpLookup find_op(std::string_view domain, std::string_view op, std::int64_t version);

std::vector<std::string_view> standard_op_names(std::string_view domain);

/// "since opset 11 it is input 1", "it exists only from opset 14", or nothing.
std::string attribute_history(const OpSchema& schema, std::string_view attribute);

}  // namespace graphlens::onnx
