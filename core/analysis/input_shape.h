#pragma once

#include <string_view>

#include "core/analysis/analysis.h"

namespace graphlens {

/// Reads "NAME=batch,3,224,224"; "NAME=" is a scalar. Throws `OptionError`.
InputShape parse_input_shape(std::string_view text);

/// Whether `dims` only give numbers to sizes that `stated` leaves open. Other stated sizes then stay true.
bool only_binds(const Shape& stated, const Dims& dims);

/// The main graph's input of that name, if it has one.
ValueId find_input(const Index& index, std::string_view name);
/// Throws an `OptionError` that lists the inputs.
ValueId require_input(const Index& index, std::string_view name);
/// For an input node, only the shape may be there.
Type stated_input_type(const Index& index, ValueId input);

/// Warns of each of the analysis's input shapes that breaks a size or a rank that the model declares.
void check_given_shapes(const Analysis& analysis, std::vector<Diagnostic>& found);

}  // namespace graphlens
