#pragma once

#include <vector>

#include "core/ops/context.h"

namespace graphlens {

class Dialect;

// Each holds a node to its schema's lists, and reports every breach to the context.
void verify_arity(OpContext& op, const Dialect& dialect);
void verify_attributes(OpContext& op, const Dialect& dialect);
/// Returns, for each type parameter, the input that binds it; null where none does, or where inputs disagree.
std::vector<const Type*> verify_input_types(OpContext& op);
void verify_output_types(OpContext& op);

}  // namespace graphlens
