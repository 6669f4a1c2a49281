#include "frontends/ge/writer/writer.h"

#include <fmt/format.h>

#include <deque>
#include <filesystem>

#include "core/io/atomic_file.h"
#include "frontends/ge/text/schemas.h"
#include "frontends/ge/writer/encoder.h"
#include "frontends/protobuf/text_format.h"

namespace graphlens::ge {
namespace {

void stream_model(const Model& model, const Encoder& encoder, const proto::WireMessage& message,
                  const Task& task, const proto::Sink& sink) {
  std::uint64_t done = 0;
  const proto::Sink counting = [&](std::string_view piece) {
    sink(piece);
    done += piece.size();
    task.checkpoint(static_cast<double>(done) / static_cast<double>(message.size()));
  };
  for (const proto::WireMessage::Piece& piece : message.pieces()) {
    if (const auto* range = std::get_if<ByteRange>(&piece)) {
      stream_data(model, encoder.tensor_of(*range), task, counting);
    } else if (const auto* own = std::get_if<std::string>(&piece)) {
      counting(*own);
    } else {
      counting(std::get<std::string_view>(piece));
    }
  }
}

std::string text_of(const Model& model, const Task& task) {
  constexpr std::string_view advice = "write it as .air";
  Encoder encoder(model);
  const proto::WireMessage message = encoder.encode_model();
  if (proto::text_size_error(message.size()))
    throw WriteError(
        fmt::format("cannot write the model as text: it would be past the limit of 512 MB; {}", advice));
  std::string encoded;
  stream_model(model, encoder, message, task, [&](std::string_view piece) { encoded += piece; });
  return proto::print_text(model_message(), encoded, advice);
}

/// False, with nothing written, if it would be larger than `largest`.
bool write_binary(const Model& model, Encoder::MoveOut move_out, std::uint64_t largest, const Task& task,
                  AtomicFile& file) {
  Encoder encoder(model, std::move(move_out));
  const proto::WireMessage message = encoder.encode_model();
  if (message.size() > largest) return false;
  stream_model(model, encoder, message, task, [&](std::string_view piece) { file.write(piece); });
  return true;
}

}  // namespace

std::vector<WrittenFile> ModelWriter::write(const Model& model, const WriteRequest& request) const {
  const std::string extension = proto::extension_of(request.path);
  const bool is_saved_model =
      std::filesystem::path(request.path).stem() == "saved_model" && extension.starts_with(".pb");
  if (extension == ".om" || extension.starts_with(".onnx") || is_saved_model) {
    throw WriteError(fmt::format("cannot write {}: a GE graph is written as .air, or as text with .txt{}",
                                 request.path,
                                 extension == ".om" ? "; only Ascend's compiler makes .om files" : ""));
  }
  AtomicFile file(request.path, request.force);
  std::deque<AtomicFile> weight_files;
  const auto move_out = [&](const Tensor& tensor) {
    const std::filesystem::path path(request.path);
    std::string location = fmt::format("air_weight/{}/{}_file", path.stem().native(), weight_files.size());
    AtomicFile& weights = weight_files.emplace_back(path.parent_path() / location, request.force);
    stream_data(model, tensor, request.task, [&](std::string_view piece) { weights.write(piece); });
    weights.finish();
    return location;
  };
  if (extension == ".txt" || proto::has_text_extension(request.path)) {
    file.write(text_of(model, request.task));
  } else if (!write_binary(model, {}, largest_file_, request.task, file) &&
             !write_binary(model, move_out, largest_file_, request.task, file)) {
    throw WriteError(fmt::format(
        "cannot write {}: even without its weights it takes more than the {} bytes that protobuf reads",
        request.path, largest_file_));
  }
  file.finish();
  request.task.throw_if_cancelled();
  return commit_together(file, weight_files);
}

}  // namespace graphlens::ge
