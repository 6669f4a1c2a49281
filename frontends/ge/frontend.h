#pragma once

#include "core/io/frontend.h"

namespace graphlens::ge {

/// Reads the graphs of Ascend's Graph Engine: its two kinds of dump, .air files and .om files.
const Frontend& frontend();

}  // namespace graphlens::ge
