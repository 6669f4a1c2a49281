#pragma once

#include <expected>
#include <string_view>

#include "frontends/onnx/text/text_model.h"

namespace graphlens::onnx::text {

/// ONNX's own text syntax. It goes on after a mistake, and fails only on a text that is past a limit.
std::expected<TextModel, ReadError> parse_onnx_syntax(std::string_view text, const Task& task);

}  // namespace graphlens::onnx::text
