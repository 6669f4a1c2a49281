#pragma once

#include <span>
#include <vector>

#include "core/retarget/equivalent.h"

namespace graphlens::onnx::passes {

/// Every other way to write an ONNX node, those that change least first.
std::span<const Equivalent> equivalents();

/// The same op, with its defaults made explicit or dropped.
std::vector<Equivalent> restatements();
/// The same op, on inputs that other nodes have prepared.
std::vector<Equivalent> rearrangements();
std::vector<Equivalent> window_equivalents();
/// The same op, in another dtype.
std::vector<Equivalent> cast_equivalents();

}  // namespace graphlens::onnx::passes
