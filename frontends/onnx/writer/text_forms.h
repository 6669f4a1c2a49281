#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace graphlens::onnx {

enum class Form : std::uint8_t { binary, onnx_text, textproto, json };

/// By the extension, as the `onnx` package has it; binary for all others.
Form form_of(const std::string& path);

/// A binary ModelProto as text. Throws `WriteError`.
std::string print_model(std::string_view encoded, Form form);

}  // namespace graphlens::onnx
