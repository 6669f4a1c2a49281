#pragma once

#include "core/text/syntax.h"

/// The forms that can be edited as text.
namespace graphlens::onnx::text {

const TextSyntax& own_syntax();
const TextSyntax& textproto_syntax();

}  // namespace graphlens::onnx::text
