#include "frontends/onnx/frontend.h"

#include <algorithm>
#include <utility>

#include "core/ir/walk.h"
#include "frontends/foreign/foreign.h"
#include "frontends/onnx/dialect.h"
#include "frontends/onnx/reader/model_reader.h"
#include "frontends/onnx/text/syntaxes.h"
#include "frontends/onnx/text/text_model.h"
#include "frontends/protobuf/text_format.h"

namespace graphlens::onnx {
namespace {

bool starts_as_text(std::string_view head) {
  return recognise_binary(head) != Recognition::yes && recognise_text(head) != Recognition::no;
}

std::expected<BinaryModel, ReadError> read_text(const ReadRequest& request) {
  if (auto error = proto::text_size_error(request.source->size())) return std::unexpected(std::move(*error));
  auto text = parse_text(read_range(*request.source, {0, request.source->size()}), request.task);
  if (!text) return std::unexpected(std::move(text.error()));
  ReadRequest binary = request;
  binary.source = memory_source(std::move(text->encoded));
  auto read = read_binary(binary);
  if (!read) return read;

  read->model.source_map = std::make_shared<const Outline>(std::move(text->source_map));
  read->model.syntax_errors = std::move(text->syntax_errors);
  // Records are still shared with the revision before, but all of the text was parsed to find that out.
  read->parsed_nodes = count_nodes(read->model.main);
  return read;
}

class OnnxFrontend final : public Frontend {
 public:
  [[nodiscard]] const Dialect& dialect() const override { return onnx::dialect(); }

  [[nodiscard]] Recognition recognise(std::string_view head) const override {
    return std::max(recognise_binary(head), recognise_text(head));
  }

  [[nodiscard]] bool owns_extension(std::string_view extension) const override {
    return extension == ".onnx" || extension == ".onnxtxt" || extension == ".onnxtext" ||
           extension == ".onnxjson";
  }

  [[nodiscard]] std::expected<ReadResult, ReadError> read(const ReadRequest& request) const override {
    const std::string head = read_head(*request.source);
    const bool is_text = starts_as_text(head);
    auto read = is_text ? read_text(request) : read_binary(request);
    if (!read) {
      const bool may_be_foreign = !is_text && recognise_binary(head) != Recognition::yes;
      auto foreign = may_be_foreign ? describe_foreign(head, request.source->size()) : std::nullopt;
      return std::unexpected(foreign.value_or(std::move(read.error())));
    }
    read->model.dialect = &dialect();
    return ReadResult{std::make_shared<const Model>(std::move(read->model)), read->parsed_nodes};
  }

  [[nodiscard]] const TextSyntax* syntax_for(std::string_view head) const override {
    return onnx::syntax_for(head);
  }
};

}  // namespace

const Frontend& frontend() {
  static const OnnxFrontend instance;
  return instance;
}

const TextSyntax* syntax_for(std::string_view head) {
  if (!starts_as_text(head)) return nullptr;
  switch (text_form_of(head)) {
    case TextForm::onnx_syntax: return &text::own_syntax();
    case TextForm::textproto: return &text::textproto_syntax();
    case TextForm::json: break;
  }
  return nullptr;
}

}  // namespace graphlens::onnx
