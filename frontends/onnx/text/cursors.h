#pragma once

#include "frontends/onnx/text/lexer.h"
#include "frontends/protobuf/cursor.h"

namespace graphlens::onnx::text {

Cursor cursor_in_own_syntax(const TextFile& file, TextPosition position);

}  // namespace graphlens::onnx::text
