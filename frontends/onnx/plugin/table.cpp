#include <onnx/onnx_pb.h>

#include "frontends/onnx/plugin.h"
#include "frontends/onnx/plugin/libonnx_functions.h"
#include "frontends/onnx/plugin/libonnx_inference.h"
#include "frontends/onnx/plugin/parser.h"
#include "frontends/onnx/plugin/printing.h"
#include "frontends/onnx/plugin/protobuf_forms.h"

namespace graphlens::onnx {

extern "C" const Plugin graphlens_onnx_plugin{.model_message = ::onnx::ModelProto::descriptor,
                                              .parse_onnx_syntax = text::parse_onnx_syntax,
                                              .parse_textproto = text::parse_textproto,
                                              .parse_json = text::parse_json,
                                              .print_model = print_model,
                                              .infer_with_libonnx = infer_with_libonnx,
                                              .libonnx_doc = libonnx_doc,
                                              .with_function_body = with_function_body};

}  // namespace graphlens::onnx
