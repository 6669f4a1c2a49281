#include "frontends/tensorflow/writer/writer.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <climits>
#include <deque>
#include <filesystem>
#include <utility>

#include "core/io/atomic_file.h"
#include "frontends/protobuf/text_format.h"
#include "frontends/tensorflow/text/schema.h"
#include "frontends/tensorflow/writer/attribute_encoder.h"
#include "frontends/tensorflow/writer/companions.h"
#include "frontends/tensorflow/writer/graph_encoder.h"

namespace graphlens::tensorflow {
namespace {

namespace fs = std::filesystem;
using proto::Patch;
using proto::WireMessage;

struct Destination {
  fs::path file;
  Container container = Container::graph_def;
  bool is_text = false;
};

Destination destination_for(const fs::path& path, const Model& model, Container source) {
  static constexpr auto foreign =
      std::to_array<std::string_view>({".onnx", ".onnxtxt", ".json", ".air", ".om"});
  const std::string extension = proto::extension_of(path);
  if (std::ranges::contains(foreign, extension)) {
    throw WriteError(
        fmt::format("cannot write a TensorFlow graph as {}; name it .pb, .pbtxt or .meta", path.string()));
  }
  const bool is_text = proto::has_text_extension(path) || extension == ".txt";
  // A folder's name may have a dot too: `model-v1.2`.
  const bool names_file = is_text || extension == ".pb" || extension == ".meta";
  if (!path.has_filename() || (!names_file && source == Container::saved_model))
    return {path / "saved_model.pb", Container::saved_model};
  if (path.stem() == "saved_model") return {path, Container::saved_model, is_text};
  const bool is_meta_graph =
      extension == ".meta" || proto::extension_of(path.stem()) == ".meta" ||
      (source == Container::meta_graph && extension == proto::extension_of(model.path));
  return {path, is_meta_graph ? Container::meta_graph : Container::graph_def, is_text};
}

/// A pass may have changed the shapes of a signature's tensors.
void restate_tensors(Patch& signature, std::uint32_t number, const std::vector<Declaration>& tensors,
                     AttributeEncoder& shapes) {
  const std::vector<std::string_view> entries = signature.old_contents(number);
  WireMessage& fields = signature.replace(number);
  for (const std::string_view entry : entries) {
    const auto [key, old] = proto::parse_entry(entry);
    const auto stated =
        std::ranges::find(tensors, key, [](const Declaration& each) { return each.alias.text(); });
    Patch info(old);
    if (stated != tensors.end() && info.has(tensor_info_field::shape) &&
        !shapes.is_shape_as_read(stated->type, info.old_text(tensor_info_field::shape))) {
      info.replace(tensor_info_field::shape)
          .add_message(tensor_info_field::shape, AttributeEncoder::encode_shape(stated->type));
    }
    Patch patch(entry);
    patch.replace(entry_field::value).add_message(entry_field::value, info.finish());
    fields.add_message(number, patch.finish());
  }
}

void restate_signatures(Patch& meta_graph, const Model& model) {
  AttributeEncoder shapes(model);
  const std::vector<std::string_view> entries = meta_graph.old_contents(meta_graph_field::signature);
  WireMessage& fields = meta_graph.replace(meta_graph_field::signature);
  for (const std::string_view entry : entries) {
    const auto [key, old] = proto::parse_entry(entry);
    const auto stated =
        std::ranges::find(model.signatures, key, [](const ModelSignature& each) { return each.name.text(); });
    Patch patch(entry);
    if (stated != model.signatures.end()) {
      Patch signature(old);
      restate_tensors(signature, signature_field::inputs, stated->inputs, shapes);
      restate_tensors(signature, signature_field::outputs, stated->outputs, shapes);
      patch.replace(entry_field::value).add_message(entry_field::value, signature.finish());
    }
    fields.add_message(meta_graph_field::signature, patch.finish());
  }
}

/// Around a part of the graph, only the tags and versions still hold.
WireMessage wrap_in_meta_graph(WireMessage graph, const Model& model, bool is_whole, bool needs_tags) {
  Patch patch(model.encoded);
  patch.replace(meta_graph_field::graph).add_message(meta_graph_field::graph, std::move(graph));
  if (Patch info(patch.old_text(meta_graph_field::meta_info));
      needs_tags && !info.has(meta_info_field::tags)) {
    info.replace(meta_info_field::tags).add_bytes(meta_info_field::tags, "serve");
    patch.replace(meta_graph_field::meta_info).add_message(meta_graph_field::meta_info, info.finish());
  }
  if (is_whole) {
    restate_signatures(patch, model);
  } else {
    for (std::uint32_t number = meta_graph_field::saver; number <= meta_graph_field::object_graph; ++number)
      patch.replace(number);
  }
  return patch.finish();
}

WireMessage wrap_in_saved_model(WireMessage meta_graph, const Wrapping* read) {
  WireMessage message;
  if (read != nullptr) {
    message.append(read->before);
  } else {
    message.add_integer(saved_model_field::schema_version, 1);
  }
  message.add_message(saved_model_field::meta_graphs, std::move(meta_graph));
  if (read != nullptr) message.append(read->after);
  return message;
}

}  // namespace

std::vector<WrittenFile> GraphWriter::write(const Model& model, const WriteRequest& request) const {
  const Wrapping read =
      model.frontend_data ? *static_cast<const Wrapping*>(model.frontend_data.get()) : Wrapping();
  const Destination to = destination_for(request.path, model, read.container);
  const bool is_whole = model.signatures.size() + model.main.kept_nodes.size() >= read.references;
  const bool is_saved_model = to.container == Container::saved_model;
  const bool was_saved_model = read.container == Container::saved_model;

  WireMessage message = encode_graph(model, request.task);
  if (to.container != Container::graph_def)
    message = wrap_in_meta_graph(std::move(message), model, is_whole, is_saved_model && !was_saved_model);
  if (is_saved_model)
    message = wrap_in_saved_model(std::move(message), was_saved_model && is_whole ? &read : nullptr);
  if (message.size() > INT_MAX) {
    throw WriteError(fmt::format("cannot write {}: it takes {} bytes, and protobuf reads at most {}",
                                 request.path, message.size(), INT_MAX));
  }

  AtomicFile file(to.file, request.force);
  if (to.is_text) {
    file.write(proto::print_text(message_type_of(to.container),
                                 flatten(message, model.source.get(), request.task),
                                 "write it in binary form"));
  } else {
    stream_message(message, model.source.get(), request.task,
                   [&](std::string_view piece) { file.write(piece); });
  }
  file.finish();
  std::deque<AtomicFile> companions;
  if (is_saved_model && was_saved_model && is_whole)
    stage_companions(model, to.file.parent_path(), request, companions);
  request.task.throw_if_cancelled();
  return commit_together(file, companions);
}

}  // namespace graphlens::tensorflow
