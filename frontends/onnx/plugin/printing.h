#pragma once

#include <string>
#include <string_view>

#include "frontends/onnx/text/text_model.h"
#include "frontends/protobuf/text_merge.h"

namespace graphlens::onnx {

/// A binary ModelProto as text. If the `original` text has that form, what it says already stays as it is
/// written there. Throws `WriteError`.
proto::RewrittenText print_model(std::string_view encoded, TextForm form, std::string_view original,
                                 const Task& task);

}  // namespace graphlens::onnx
