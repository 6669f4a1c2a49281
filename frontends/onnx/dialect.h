#pragma once

#include "core/ops/dialect.h"

namespace graphlens::onnx {

const Dialect& dialect();

/// Returns null for an op that it does not define.
using OpFinder = const OpSchema* (*)(std::string_view domain, std::string_view op, std::int64_t version);

/// Makes the ops of a target's own domains known. Not thread-safe.
void register_ops(OpFinder finder);

}  // namespace graphlens::onnx
