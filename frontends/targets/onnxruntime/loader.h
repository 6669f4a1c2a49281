#pragma once

#include <span>
#include <vector>

#include "core/policy/coded_rule.h"
#include "core/policy/target.h"

/// What follows from the shapes that onnxruntime infers as it loads a model, before it sees an input.
namespace graphlens::onnx::runtime {

extern const Converter loader;
std::span<const CodedRule> coded_rules();

inline constexpr CodedRule believed_shape{
    "believed-shape",
    "A value states a number for a size that follows an open size of the inputs, and onnxruntime believes "
    "it. At other sizes, a Shape of that value gives the stated number, a branch cannot return it, and a "
    "buffer that is reused may not fit.",
    "Drop the stated shapes of computed values, or export the model again with that axis dynamic."};
/// One diagnostic for the model, since its stale shapes have one cause.
std::vector<Diagnostic> find_believed_shapes(const Analysis& analysis, const Task& task);

inline constexpr CodedRule untaken_branch{
    "untaken-branch",
    "onnxruntime infers shapes even in a branch that is never taken and in a Loop with no trips, and refuses "
    "the model if they do not fit there. It sees only the sizes that follow from stated shapes and "
    "constants.",
    "Replace the If by the branch that it takes, as the pass fold-constants does, or remove the Loop."};
std::vector<Diagnostic> find_untaken_faults(const Analysis& analysis, const Task& task);

inline constexpr CodedRule loop_counter_shape{
    "loop-counter-shape",
    "onnxruntime makes a Loop's iteration number in the shape that the body states for it.",
    "State the first input of the body as an int64 scalar."};

}  // namespace graphlens::onnx::runtime
