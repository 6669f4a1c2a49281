#include "tests/unit/support/models.h"

#include <onnx/onnx_pb.h>

#include <stdexcept>
#include <utility>

#include "frontends/onnx/frontend.h"

namespace graphlens::test {

ReadResult read_bytes(std::string bytes, const Model* previous) {
  auto read = onnx::frontend().read(
      {.path = "/models/model.onnx", .source = memory_source(std::move(bytes)), .previous = previous});
  if (!read) throw std::runtime_error(read.error().message);
  return *std::move(read);
}

ModelPtr read_text(std::string_view text) {
  const std::size_t start = text.find_first_not_of(" \n");
  const bool has_header = start != std::string_view::npos && text[start] == '<';
  return read_bytes((has_header ? "" : R"(<ir_version: 10, opset_import: ["" : 21]> )") + std::string(text))
      .model;
}

AnalysisPtr analyze_text(std::string_view text, AnalysisOptions options) {
  return std::make_shared<const Analysis>(read_text(text), std::move(options));
}

AnalysisPtr analyze_proto(const ::onnx::ModelProto& model, AnalysisOptions options) {
  return std::make_shared<const Analysis>(read_bytes(model.SerializeAsString()).model, std::move(options));
}

}  // namespace graphlens::test
