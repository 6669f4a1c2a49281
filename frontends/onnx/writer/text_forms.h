#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "frontends/onnx/text/text_model.h"
#include "frontends/protobuf/text_merge.h"

namespace graphlens::onnx {

/// By the extension, as the `onnx` package has it; `.txt` keeps the form of the `original` text. Nothing for
/// binary.
std::optional<TextForm> form_for(const std::string& path, std::string_view original);

/// A binary ModelProto as text. If the `original` text has that form, what it says already stays as it is
/// written there. Throws `WriteError`.
proto::RewrittenText print_model(std::string_view encoded, TextForm form, std::string_view original,
                                 const Task& task);

}  // namespace graphlens::onnx
