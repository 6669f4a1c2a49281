#include "frontends/tensorflow/writer/writer.h"

#include <fmt/format.h>

#include <algorithm>
#include <climits>
#include <filesystem>
#include <utility>

#include "core/io/output_files.h"
#include "frontends/protobuf/text_format.h"
#include "frontends/protobuf/text_merge.h"
#include "frontends/tensorflow/text/schema.h"
#include "frontends/tensorflow/writer/attribute_encoder.h"
#include "frontends/tensorflow/writer/companions.h"
#include "frontends/tensorflow/writer/graph_encoder.h"
#include "frontends/tensorflow/writer/object_graph.h"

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
  const std::string extension = proto::extension_of(path);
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
WireMessage wrap_in_meta_graph(WireMessage graph, const Model& model, bool is_whole, bool needs_tags,
                               std::vector<std::string>& notes) {
  Patch patch(model.encoded);
  patch.replace(meta_graph_field::graph).add_message(meta_graph_field::graph, std::move(graph));
  if (Patch info(patch.old_text(meta_graph_field::meta_info));
      needs_tags && !info.has(meta_info_field::tags)) {
    info.replace(meta_info_field::tags).add_bytes(meta_info_field::tags, "serve");
    patch.replace(meta_graph_field::meta_info).add_message(meta_graph_field::meta_info, info.finish());
  }
  if (is_whole) {
    restate_signatures(patch, model);
    notes.append_range(restate_object_graph(patch, model));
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

/// The first node whose value is not in the graph, but is restored or filled when a model is loaded.
const Node* first_with_state(const Model& model) {
  const auto found = std::ranges::find_if(model.main.nodes, [](const Node* node) {
    const std::string_view op = node->op.text();
    return op == "VarHandleOp" || op == "VariableV2" || op == "Variable" || op.ends_with("HashTable") ||
           op.ends_with("HashTableV2") || op.ends_with("HashTableOfTensorsV2");
  });
  return found != model.main.nodes.end() ? *found : nullptr;
}

/// Refuses to cut a graph off from the values of its variables.
void require_state_kept(const Model& model, const WriteRequest& request, Container from, Container to,
                        bool is_whole) {
  const Node* node = first_with_state(model);
  if (node == nullptr) return;
  const auto refuse = [&](std::string_view cause, std::string_view advice) {
    throw WriteError(fmt::format("cannot write {}: {} '{}' would have no value, since {}; {}", request.path,
                                 node->op, node->name, cause, advice));
  };
  constexpr std::string_view freeze =
      "freeze the model first with TensorFlow's convert_variables_to_constants";
  if (from == Container::saved_model && !is_whole)
    refuse("a part of a SavedModel cannot restore it",
           fmt::format("name it among the inputs, or {}", freeze));
  if (from == Container::saved_model && to != Container::saved_model)
    refuse("only a SavedModel has its variables with it", fmt::format("write to a folder, or {}", freeze));
  if (from == Container::meta_graph && to == Container::saved_model)
    refuse("a MetaGraph does not say where its checkpoint is", "write it as .meta");
  if (request.weights == WeightStorage::embedded && to != Container::graph_def)
    refuse("graphlens cannot move a checkpoint into the graph", freeze);
}

WriteResult write_saved_model(const Model& model, const WriteRequest& request, bool takes_companions,
                              const Stage& stage_graph) {
  const fs::path folder = fs::path(request.path).parent_path();
  std::error_code error;
  const bool is_own_folder =
      takes_companions && fs::equivalent(fs::path(model.path).parent_path(), folder, error);
  const Stage stage = [&](StagedFiles& files) {
    if (!is_own_folder)
      require_no_foreign_files(folder, takes_companions ? fs::path(model.path).parent_path() : fs::path());
    stage_graph(files);
    if (takes_companions && !is_own_folder) stage_companions(model, files);
    // This throws if the folder has been saved anew, and the variables may be another model's.
    if (takes_companions && request.original) std::ignore = request.original->open();
  };
  FolderParts parts = saved_model_parts();
  if (!is_own_folder) return write_model_folder(request, parts, stage);

  const fs::path binary = folder / parts.models.front();
  const bool is_hidden = request.path != binary && is_taken(binary);
  if (is_hidden) parts.derived.clear();
  WriteResult result = write_into_own_folder(request, parts, stage);
  if (is_hidden)
    result.notes.push_back(fmt::format("TensorFlow loads {} while that is there", binary.string()));
  return result;
}

}  // namespace

WriteResult GraphWriter::write(const Model& model, const WriteRequest& request) const {
  const Wrapping read =
      model.frontend_data ? *static_cast<const Wrapping*>(model.frontend_data.get()) : Wrapping();
  const Destination to = destination_for(request.path, model, read.container);
  const bool is_whole = model.signatures.size() + model.main.kept_nodes.size() >= read.references;
  const bool is_saved_model = to.container == Container::saved_model;
  const bool was_saved_model = read.container == Container::saved_model;
  if (request.weights == WeightStorage::external) {
    throw WriteError(fmt::format("cannot write {}: a TensorFlow graph has no external data for its constants",
                                 request.path));
  }
  require_state_kept(model, request, read.container, to.container, is_whole);

  std::vector<std::string> notes;
  WireMessage message = encode_graph(model, request.task);
  if (to.container != Container::graph_def)
    message =
        wrap_in_meta_graph(std::move(message), model, is_whole, is_saved_model && !was_saved_model, notes);
  if (is_saved_model)
    message = wrap_in_saved_model(std::move(message), was_saved_model && is_whole ? &read : nullptr);
  if (message.size() > INT_MAX) {
    throw WriteError(fmt::format("cannot write {}: it takes {} bytes, and protobuf reads at most {}",
                                 request.path, message.size(), INT_MAX));
  }

  proto::RewrittenText text;
  if (to.is_text) {
    text =
        proto::rewrite_text(message_type_of(to.container), flatten(message, model.source.get(), request.task),
                            proto::text_of_original(model, request), "write it in binary form", request.task);
  }
  const Stage stage = [&](StagedFiles& files) {
    const auto write = [&](std::string_view piece) { files.model().write(piece); };
    if (to.is_text) {
      write(text.text);
    } else {
      stream_message(message, model.source.get(), request.task, write);
    }
  };
  WriteRequest to_file = request;
  to_file.path = to.file;
  WriteResult result = is_saved_model ? write_saved_model(model, to_file, was_saved_model && is_whole, stage)
                                      : write_model_file(to_file, {}, stage);
  result.notes.append_range(notes);
  result.notes.append_range(text.notes);
  return result;
}

}  // namespace graphlens::tensorflow
