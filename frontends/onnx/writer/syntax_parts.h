#pragma once

#include "frontends/protobuf/text_parts.h"

namespace graphlens::onnx {

/// The `proto::SplitText` of ONNX's own syntax.
std::optional<proto::TextParts> split_onnx_syntax(const proto::TextPart& part);

}  // namespace graphlens::onnx
