#pragma once

#include <expected>
#include <string>
#include <string_view>

#include "frontends/onnx/text/text_model.h"
#include "frontends/protobuf/plugin.h"
#include "frontends/protobuf/text_merge.h"

namespace graphlens {
class OpContext;
struct OpSchema;
}  // namespace graphlens

namespace graphlens::onnx {

/// What needs libonnx; see `proto::Plugin`. The headers in `plugin/` describe each function.
struct Plugin {
  const proto::MessageType* (*model_message)();
  std::expected<TextModel, ReadError> (*parse_onnx_syntax)(std::string_view text, const Task& task);
  std::expected<TextModel, ReadError> (*parse_textproto)(std::string_view text);
  std::expected<TextModel, ReadError> (*parse_json)(std::string_view text);
  proto::RewrittenText (*print_model)(std::string_view encoded, TextForm form, std::string_view original,
                                      const Task& task);
  void (*infer_with_libonnx)(OpContext& op);
  std::string (*libonnx_doc)(const OpSchema& schema);
  std::string (*with_function_body)(std::string_view model);
};

inline const Plugin& plugin() {
  static const auto& table = *static_cast<const Plugin*>(proto::plugin_table("graphlens_onnx_plugin"));
  return table;
}

}  // namespace graphlens::onnx
