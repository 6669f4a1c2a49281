#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "core/ops/dialect.h"

/// libonnx's schemas as ours, each joined with its rule when first asked for. Thread-safe.
namespace graphlens::onnx {

/// Has libonnx register its schemas, which takes some milliseconds.
void build_catalogue();

OpLookup find_op(std::string_view domain, std::string_view op, std::int64_t version);

/// "since opset 11 it is input 1", "it exists only from opset 14", or nothing.
std::string attribute_history(const OpSchema& schema, std::string_view attribute);

}  // namespace graphlens::onnx
