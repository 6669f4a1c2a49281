#pragma once

#include <cstdint>
#include <expected>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/io/frontend.h"
#include "core/text/outline.h"

namespace graphlens::onnx {

enum class TextForm : std::uint8_t { onnx_syntax, textproto, json };

/// A model that was written as text, in the binary form that the one reader takes.
struct TextModel {
  std::string encoded;
  Outline source_map;
  /// Errors that the parser went on after.
  std::vector<SyntaxError> syntax_errors;
};

/// Whether a file that starts so is a model in ONNX's own syntax, protobuf's text format, or JSON.
Recognition recognise_text(std::string_view head);

/// Of a text that `recognise_text` takes.
TextForm text_form_of(std::string_view head);

/// By the extension, as the `onnx` package has it; `.txt` keeps the form of the `original` text. Nothing for
/// binary.
std::optional<TextForm> form_for(const std::string& path, std::string_view original);

/// Tells the three forms apart by content.
std::expected<TextModel, ReadError> parse_text(std::string_view text, const Task& task = {});

}  // namespace graphlens::onnx
