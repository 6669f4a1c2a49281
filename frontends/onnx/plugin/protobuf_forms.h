#pragma once

#include <expected>
#include <string_view>

#include "frontends/onnx/text/text_model.h"

/// The two forms that protobuf's own parsers read. They stop at the first mistake.
namespace graphlens::onnx::text {

std::expected<TextModel, ReadError> parse_textproto(std::string_view text);
std::expected<TextModel, ReadError> parse_json(std::string_view text);

}  // namespace graphlens::onnx::text
