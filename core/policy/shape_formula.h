#pragma once

#include <expected>
#include <functional>
#include <string>
#include <string_view>

#include "core/ops/schema.h"

namespace graphlens {

/// Some dimensions, in terms of a node's inputs and attributes; nothing where even their number is unknown.
using ShapeFormula = std::function<Shape(const OpContext&)>;

/// Reads one item of a declared op's shape: an input's dimensions ("x", "x[:-1]"), or one dimension
/// ("x[-1] // heads", "?"). Names are those of the schema's inputs and integer attributes. The error is the
/// end of a sentence that starts with the text.
std::expected<ShapeFormula, std::string> parse_shape_formula(std::string_view text, const OpSchema& schema);

}  // namespace graphlens
