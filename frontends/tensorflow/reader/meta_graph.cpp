#include "frontends/tensorflow/reader/meta_graph.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

#include "core/ir/port_name.h"
#include "frontends/tensorflow/dtypes.h"

namespace graphlens::tensorflow {
namespace {

/// Such a signature names an op to run, and no tensor.
bool is_op_signature(std::string_view key) { return key.starts_with("__saved_model_"); }

/// A sparse or composite entry gives one declaration for each tensor that it is made of.
void declare_tensors(std::string_view key, std::string_view info, RecordParser& parser,
                     std::vector<Declaration>& declarations, std::size_t depth = 0) {
  proto::require_nesting_within_limit(depth);
  Store& store = parser.store();
  const auto add = [&](std::string_view tensor, std::string_view alias, const DeclaredType& type) {
    if (tensor.empty()) return;
    declarations.push_back(
        {.name = store.intern(value_named(tensor)), .type = type, .alias = store.intern(alias)});
  };
  DeclaredType type{.kind = TypeKind::tensor};
  if (const auto shapes = all_in(info, tensor_info_field::shape); !shapes.empty())
    type = parser.parse_shape(shapes.back());
  type.dtype = dtype_of(integer_in(info, tensor_info_field::dtype));
  add(bytes_in(info, tensor_info_field::name), key, type);

  if (const std::string_view sparse = bytes_in(info, tensor_info_field::sparse); !sparse.empty()) {
    std::uint32_t number = 0;
    for (const std::string_view part : {"values", "indices", "dense_shape"})
      add(bytes_in(sparse, ++number), fmt::format("{}.{}", key, part), {});
  }
  constexpr std::uint32_t components = 2;
  std::size_t position = 0;
  for (const std::string_view component : all_in(bytes_in(info, tensor_info_field::composite), components))
    declare_tensors(fmt::format("{}.{}", key.substr(0, 256), position++), component, parser, declarations,
                    depth + 1);
}

std::vector<Declaration> parse_tensor_map(std::string_view signature, std::uint32_t number,
                                          RecordParser& parser) {
  std::vector<Declaration> declarations;
  for (const std::string_view entry : all_in(signature, number)) {
    const auto [key, info] = proto::parse_entry(entry);
    declare_tensors(key, info, parser, declarations);
  }
  std::ranges::stable_sort(declarations, {}, [](const Declaration& each) { return each.alias.text(); });
  return declarations;
}

/// Collections hold messages of many types, users' own among them, so every string in them that names a node
/// is taken to mean it.
class ReferenceFinder {
 public:
  explicit ReferenceFinder(const Model& model) : store_(model.store), is_wanted_(model.store.name_count()) {
    for (const Node* node : model.main.nodes) is_wanted_[node->name.id()] = !node->name.empty();
  }

  void search(std::string_view bytes, std::size_t depth = 0) {
    constexpr std::size_t deepest = 64;
    if (add(bytes) || depth == deepest) return;
    while (const std::optional<Field> field = proto::try_take_field(bytes)) {
      if (field->tag == bytes_tag(field->number())) search(field->content, depth + 1);
    }
  }

  std::vector<Name> found() && { return std::move(found_); }

 private:
  bool add(std::string_view reference) {
    if (reference.starts_with('^')) reference.remove_prefix(1);
    const Name name = store_.find(split_port(reference).node);
    if (is_wanted_[name.id()]) found_.push_back(name);
    is_wanted_[name.id()] = false;
    return !name.empty();
  }

  const Store& store_;
  std::vector<bool> is_wanted_;
  std::vector<Name> found_;
};

}  // namespace

void parse_meta_graph(Model& model, RecordParser& parser) {
  const std::string_view info = bytes_in(model.encoded, meta_graph_field::meta_info);
  if (const std::string_view version = bytes_in(info, meta_info_field::tensorflow_version);
      !version.empty()) {
    model.producer = model.store.intern("tensorflow");
    model.producer_version = model.store.intern(version);
  }
  if (const auto tags = all_in(info, meta_info_field::tags); !tags.empty())
    model.properties.push_back({"tags", model.store.copy_text(fmt::to_string(fmt::join(tags, ", ")))});

  for (const std::string_view entry : all_in(model.encoded, meta_graph_field::signature)) {
    const auto [key, signature] = proto::parse_entry(entry);
    if (is_op_signature(key)) continue;
    model.signatures.push_back({.name = model.store.intern(key),
                                .method = model.store.intern(bytes_in(signature, signature_field::method)),
                                .inputs = parse_tensor_map(signature, signature_field::inputs, parser),
                                .outputs = parse_tensor_map(signature, signature_field::outputs, parser)});
  }
  std::ranges::stable_sort(model.signatures, {}, [](const ModelSignature& each) { return each.name.text(); });
}

std::vector<Name> nodes_referred_to(const Model& model) {
  if (model.encoded.empty()) return {};
  ReferenceFinder finder(model);
  for (const Field& field : Fields(model.encoded)) {
    switch (field.tag) {
      case bytes_tag(meta_graph_field::saver):
      case bytes_tag(meta_graph_field::asset): finder.search(field.content); break;
      case bytes_tag(meta_graph_field::collection):
        finder.search(bytes_in(field.content, entry_field::value));
        break;
      case bytes_tag(meta_graph_field::signature):
        if (const auto [key, signature] = proto::parse_entry(field.content); is_op_signature(key))
          finder.search(signature);
        break;
      case bytes_tag(meta_graph_field::object_graph): {
        constexpr std::uint32_t objects = 1;
        constexpr std::uint32_t constant = 9;
        for (const std::string_view object : all_in(field.content, objects))
          finder.search(bytes_in(object, constant));
        break;
      }
      default: break;
    }
  }
  return std::move(finder).found();
}

}  // namespace graphlens::tensorflow
