#include "frontends/onnx/writer/text_forms.h"

#include <google/protobuf/json/json.h>
#include <google/protobuf/text_format.h>
#include <onnx/defs/printer.h>
#include <onnx/onnx_pb.h>

#include <limits>
#include <sstream>

#include "core/io/writer.h"
#include "frontends/protobuf/text_format.h"

namespace graphlens::onnx {

Form form_of(const std::string& path) {
  const std::string extension = proto::extension_of(path);
  if (extension == ".onnxtxt" || extension == ".onnxtext") return Form::onnx_text;
  if (extension == ".json" || extension == ".onnxjson") return Form::json;
  return proto::has_text_extension(path) ? Form::textproto : Form::binary;
}

std::string print_model(std::string_view encoded, Form form) {
  ::onnx::ModelProto model;
  if (!model.ParseFromString(encoded)) {
    throw WriteError("the model is nested too deeply to be written as text; write it as .onnx");
  }
  std::string text;
  bool is_printed = true;
  if (form == Form::onnx_text) {
    std::ostringstream stream;
    stream.precision(std::numeric_limits<double>::max_digits10);
    stream << model << '\n';
    text = std::move(stream).str();
  } else if (form == Form::json) {
    google::protobuf::json::PrintOptions options;
    options.add_whitespace = true;
    options.preserve_proto_field_names = true;
    is_printed = google::protobuf::json::MessageToJsonString(model, &text, options).ok();
  } else {
    is_printed = google::protobuf::TextFormat::PrintToString(model, &text);
  }
  if (!is_printed) throw WriteError("protobuf cannot print the model as text; write it as .onnx");
  return text;
}

}  // namespace graphlens::onnx
