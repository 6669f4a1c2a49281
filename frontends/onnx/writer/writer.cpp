#include "frontends/onnx/writer/writer.h"

#include <fmt/format.h>

#include <deque>

#include "core/diff/diff.h"
#include "frontends/onnx/frontend.h"
#include "frontends/onnx/writer/text_forms.h"
#include "frontends/onnx/writer/weight_files.h"

namespace graphlens::onnx {
namespace {

/// The printers leave out, or round, what their syntax has no room for, and say nothing.
void require_faithful(const std::string& text, std::string encoded, const WriteRequest& request) {
  const auto read = [&](std::string bytes) {
    return frontend().read({.path = request.path, .source = memory_source(std::move(bytes))});
  };
  const auto meant = read(std::move(encoded));
  const auto printed = read(text);
  if (meant && printed && printed->model->syntax_errors.empty() &&
      !diff_models(Analysis(meant->model, {}), Analysis(printed->model, {}), {.compare_weights = true})
           .differs()) {
    return;
  }
  throw WriteError(fmt::format(
      "cannot write {}: this form of text cannot hold all of the model; write it as .onnx", request.path));
}

void write_content(const WireMessage& message, const Model& model, const WriteRequest& request,
                   AtomicFile& file) {
  const Form form = form_of(request.path);
  if (form == Form::binary) {
    stream_message(message, model.source.get(), request.task,
                   [&](std::string_view piece) { file.write(piece); });
    return;
  }
  std::string encoded = flatten(message, model.source.get(), request.task);
  const std::string text = print_model(encoded, form);
  require_faithful(text, std::move(encoded), request);
  file.write(text);
}

}  // namespace

std::vector<WrittenFile> ModelWriter::write(const Model& model, const WriteRequest& request) const {
  WeightFiles weights(model, request);
  AtomicFile file(request.path, request.force);
  const Relocate relocate = [&](const Tensor& tensor) { return weights.relocate(tensor); };
  WireMessage message = encode_model(model, relocate);
  const bool is_too_large = message.size() > largest_file_;
  if (is_too_large || (request.may_repack && weights.is_mostly_waste()) || weights.meets_other_file()) {
    weights.start_packing(is_too_large);
    message = encode_model(model, relocate);
  }
  if (message.size() > largest_file_) {
    throw WriteError(
        fmt::format("cannot write {}: even without its weights it takes {} bytes, and protobuf reads "
                    "at most {}",
                    request.path, message.size(), largest_file_));
  }

  std::deque<AtomicFile> data_files;
  weights.stage(data_files);
  write_content(message, model, request, file);
  file.finish();
  request.task.throw_if_cancelled();
  return commit_together(file, data_files);
}

}  // namespace graphlens::onnx
