#include "frontends/onnx/writer/writer.h"

#include <fmt/format.h>

#include <filesystem>

#include "core/diff/diff.h"
#include "frontends/onnx/frontend.h"
#include "frontends/onnx/plugin.h"
#include "frontends/onnx/writer/weight_files.h"
#include "frontends/protobuf/text_format.h"

namespace graphlens::onnx {
namespace {

/// The printers leave out what their syntax has no room for, and say nothing.
void require_faithful(const std::string& text, std::string encoded, const WriteRequest& request) {
  const auto read = [&](std::string bytes) {
    return frontend().read(
        {.path = request.path, .source = memory_source(std::move(bytes)), .task = request.task});
  };
  const auto meant = read(std::move(encoded));
  const auto printed = read(text);
  if (meant && printed && printed->model->syntax_errors.empty() &&
      !diff_models(Analysis(meant->model, {}), Analysis(printed->model, {}), {}).differs()) {
    return;
  }
  throw WriteError(fmt::format(
      "cannot write {}: this form of text cannot hold all of the model; write it as .onnx", request.path));
}

class ModelStager {
 public:
  ModelStager(const Model& model, const WriteRequest& request, std::uint64_t largest_file)
      : model_(model),
        request_(request),
        largest_file_(largest_file),
        original_(text_of_original(model, request)),
        form_(form_for(request.path, original_)) {}

  void stage(StagedFiles& files) {
    if (stage_with(request_.weights, files)) return;
    if (request_.weights == WeightStorage::as_read && stage_with(WeightStorage::external, files)) return;
    throw WriteError(fmt::format(
        "cannot write {}: {} its weights it takes more than the {} bytes that protobuf reads", request_.path,
        request_.weights == WeightStorage::embedded ? "with" : "even without", largest_file_));
  }

  std::vector<std::string> notes;

 private:
  /// False, with nothing written, if the model's file would be too large.
  bool stage_with(WeightStorage storage, StagedFiles& files) {
    WeightFiles weights(model_, request_, storage, files.weights_location());
    const WireMessage message =
        encode_model(model_, [&](const Tensor& tensor) { return weights.relocate(tensor); });
    if (message.size() > largest_file_) return false;
    weights.stage(files);
    if (form_) {
      files.model().write(text_of(flatten(message, weights.source().get(), request_.task)));
    } else {
      stream_message(message, weights.source().get(), request_.task,
                     [&](std::string_view piece) { files.model().write(piece); });
    }
    return true;
  }

  std::string text_of(std::string encoded) {
    RewrittenText text = plugin().print_model(encoded, *form_, original_, request_.task);
    if (auto error = text_size_error(text.text.size()))
      throw WriteError(fmt::format("cannot write {}: {}; {}", request_.path, error->message, error->help));
    require_faithful(text.text, std::move(encoded), request_);
    notes = std::move(text.notes);
    return std::move(text.text);
  }

  const Model& model_;
  const WriteRequest& request_;
  std::uint64_t largest_file_;
  std::string original_;
  std::optional<TextForm> form_;
};

}  // namespace

WriteResult ModelWriter::write(const Model& model, const WriteRequest& request) const {
  const std::filesystem::path path = request.path;
  if (!path.has_filename())
    throw WriteError(fmt::format("cannot write {}: an ONNX model is a file, not a folder", request.path));
  ModelStager stager(model, request, largest_file_);
  WriteResult result = write_model_file(request, path.filename().string() + ".data",
                                        [&](StagedFiles& files) { stager.stage(files); });
  result.notes = std::move(stager.notes);
  return result;
}

std::string text_in_place_of(const Model& model, std::string_view original) try {
  std::string encoded =
      flatten(encode_model(model, [](const Tensor&) { return std::nullopt; }), model.source.get());
  std::string text = plugin().print_model(encoded, text_form_of(original), original, {}).text;
  require_faithful(text, std::move(encoded), {.path = model.path});
  return text;
} catch (const WriteError&) {
  return {};
}

}  // namespace graphlens::onnx
