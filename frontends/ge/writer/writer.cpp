#include "frontends/ge/writer/writer.h"

#include <fmt/format.h>

#include <filesystem>

#include "core/io/output_files.h"
#include "frontends/ge/text/schemas.h"
#include "frontends/ge/writer/encoder.h"
#include "frontends/protobuf/text_format.h"
#include "frontends/protobuf/text_merge.h"

namespace graphlens::ge {
namespace {

void stream_model(const Model& model, const Encoder& encoder, const proto::WireMessage& message,
                  const Task& task, const proto::Sink& sink) {
  proto::stream_pieces(message, task, sink, [&](ByteRange range, const proto::Sink& out) {
    stream_data(model, encoder.tensor_of(range), task, out);
  });
}

proto::RewrittenText text_of(const Model& model, const WriteRequest& request) {
  const Task& task = request.task;
  constexpr std::string_view advice = "write it as .air";
  Encoder encoder(model);
  const proto::WireMessage message = encoder.encode_model();
  if (proto::text_size_error(message.size()))
    throw WriteError(
        fmt::format("cannot write the model as text: it would be past the limit of 512 MB; {}", advice));
  std::string encoded;
  stream_model(model, encoder, message, task, [&](std::string_view piece) { encoded += piece; });
  return proto::rewrite_text(model_message(), encoded, proto::text_of_original(model, request), advice, task);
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

WriteResult ModelWriter::write(const Model& model, const WriteRequest& request) const {
  const std::filesystem::path path(request.path);
  if (!path.has_filename())
    throw WriteError(fmt::format("cannot write {}: a GE graph is a file, not a folder", request.path));
  if (proto::extension_of(path) == ".txt" || proto::has_text_extension(path)) {
    if (request.weights == WeightStorage::external)
      throw WriteError(
          fmt::format("cannot write {}: a GE text holds its weights; write it as .air", request.path));
    proto::RewrittenText text = text_of(model, request);
    WriteResult result = write_plain_file(request, text.text);
    result.notes = std::move(text.notes);
    return result;
  }

  const bool may_embed = request.weights == WeightStorage::embedded ||
                         (request.weights == WeightStorage::as_read && model.external_files.empty());
  const bool may_move_out = request.weights != WeightStorage::embedded;
  return write_model_file(request, "air_weight/" + path.stem().native(), [&](StagedFiles& files) {
    std::size_t count = 0;
    const auto move_out = [&](const Tensor& tensor) {
      std::string location = fmt::format("{}/{}_file", files.weights_location(), count++);
      AtomicFile& weights = files.add(location);
      stream_data(model, tensor, request.task, [&](std::string_view piece) { weights.write(piece); });
      return location;
    };
    if (may_embed && write_binary(model, {}, largest_file_, request.task, files.model())) return;
    if (may_move_out && write_binary(model, move_out, largest_file_, request.task, files.model())) return;
    throw WriteError(
        fmt::format("cannot write {}: {} its weights it takes more than the {} bytes that protobuf reads",
                    request.path, may_move_out ? "even without" : "with", largest_file_));
  });
}

}  // namespace graphlens::ge
