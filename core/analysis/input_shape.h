#pragma once

#include <string_view>

#include "core/analysis/analysis.h"

namespace graphlens {

/// Reads "NAME=batch,3,224,224"; "NAME=" is a scalar. Throws `OptionError`.
InputShape parse_input_shape(std::string_view text);

/// The main graph's input of that name, if it has one.
ValueId find_input(const Index& index, std::string_view name);
/// Throws an `OptionError` that lists the inputs.
ValueId require_input(const Index& index, std::string_view name);
/// For an input node, only the shape may be there.
Type stated_input_type(const Index& index, ValueId input);

}  // namespace graphlens
