#pragma once

#include "core/io/frontend.h"

namespace graphlens {
class TextSyntax;
}

namespace graphlens::onnx {

/// ONNX models: binary, and the text forms.
const Frontend& frontend();

/// Null unless a file that starts so is in a form that can be edited as text.
const TextSyntax* syntax_for(std::string_view head);

}  // namespace graphlens::onnx
