#include "frontends/tensorflow/frontend.h"

#include <utility>

#include "frontends/foreign/foreign.h"
#include "frontends/tensorflow/dialect.h"
#include "frontends/tensorflow/reader/recognition.h"
#include "frontends/tensorflow/text/text_model.h"

namespace graphlens::tensorflow {
namespace {

class TensorFlowFrontend final : public Frontend {
 public:
  [[nodiscard]] const Dialect& dialect() const override { return tensorflow::dialect(); }

  [[nodiscard]] Recognition recognise(std::string_view head) const override {
    return recognise_file(head).recognition;
  }

  [[nodiscard]] bool owns_extension(std::string_view /*extension*/) const override { return false; }

  [[nodiscard]] std::vector<std::string_view> folder_files() const override {
    return {"saved_model.pb", "saved_model.pbtxt"};
  }

  [[nodiscard]] const TextSyntax* syntax_for(std::string_view head) const override {
    const FileKind kind = recognise_file(head);
    return kind.is_text && kind.recognition != Recognition::no ? &text_syntax(kind.container) : nullptr;
  }

  [[nodiscard]] std::expected<ReadResult, ReadError> read(const ReadRequest& request) const override {
    const std::string head = read_head(*request.source);
    const FileKind kind = recognise_file(head);
    auto read = kind.is_text ? read_text(request, kind.container) : read_binary(request, kind.container);
    if (!read) {
      const bool may_be_foreign = !kind.is_text && kind.recognition < Recognition::yes;
      auto foreign = may_be_foreign ? describe_foreign(head, request.source->size()) : std::nullopt;
      return std::unexpected(foreign.value_or(std::move(read.error())));
    }
    read->model.dialect = &dialect();
    return ReadResult{std::make_shared<const Model>(std::move(read->model)), read->parsed_nodes};
  }
};

}  // namespace

const Frontend& frontend() {
  static const TensorFlowFrontend instance;
  return instance;
}

}  // namespace graphlens::tensorflow
