#pragma once

#include <string_view>

#include "core/analysis/analysis.h"

namespace graphlens {

/// Reads "NAME=batch,3,224,224"; "NAME=" is a scalar. Throws `OptionError`.
InputShape parse_input_shape(std::string_view text);

}  // namespace graphlens
