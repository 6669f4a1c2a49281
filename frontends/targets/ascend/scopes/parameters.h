#pragma once

#include <vector>

#include "frontends/targets/ascend/scopes/fusion.h"

/// A fused node's attributes, from the constants of its scopes. These throw `Misfit`.
namespace graphlens::ascend {

/// The elements of a small constant.
std::vector<double> read_numbers(Rewriter& rewriter, ValueId constant);
/// Adds a hazard if GE, which goes by how a Const is stored and not by its dtype, would not read `value`
/// there.
void compare_reading(Rewriter& rewriter, Fusion& fusion, ValueId constant, const Parameter& parameter,
                     double value);

/// Those that the pattern lists.
void read_parameters(Rewriter& rewriter, Fusion& fusion);

}  // namespace graphlens::ascend
