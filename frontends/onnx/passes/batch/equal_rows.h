#pragma once

#include <optional>

#include "frontends/onnx/passes/batch/rows.h"

namespace graphlens::onnx::passes {

/// The first row of a constant, if the others equal it.
std::optional<Array> only_row(const Array& array, const Rows& rows, std::int64_t batch);

/// Whether a value that follows from no input's rows is shown to hold the same for each traced row, as
/// positions, masks and initial states do.
bool has_equal_rows(Rewriter& rewriter, const Traced& traced, ValueId value, const Rows& rows);

}  // namespace graphlens::onnx::passes
