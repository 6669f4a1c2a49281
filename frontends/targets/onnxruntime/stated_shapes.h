#pragma once

#include <span>

#include "core/policy/coded_rule.h"
#include "core/policy/target.h"

/// onnxruntime keeps a stated size wherever its own inference finds no other number. So one that was left
/// from a traced run, after an input's axis was opened, is believed: Shape is folded to it, and buffers are
/// sized by it.
namespace graphlens::onnx::runtime {

extern const Converter loader;
std::span<const CodedRule> coded_rules();

}  // namespace graphlens::onnx::runtime
