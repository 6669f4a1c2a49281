#pragma once

#include <string>
#include <string_view>

#include "core/analysis/analysis.h"
#include "core/io/frontend.h"

namespace onnx {
class ModelProto;
}

namespace graphlens::test {

/// From the bytes of a model in any form. Throws if it is unreadable.
ReadResult read_bytes(std::string bytes, const Model* previous = nullptr);

/// From ONNX's own syntax. A text that starts with no `<header>` gets IR version 10 and opset 21.
ModelPtr read_text(std::string_view text);

AnalysisPtr analyze_text(std::string_view text, AnalysisOptions options = {});
AnalysisPtr analyze_proto(const ::onnx::ModelProto& model, AnalysisOptions options = {});

}  // namespace graphlens::test
