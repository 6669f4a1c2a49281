#include "frontends/tensorflow/reader/recognition.h"

#include <algorithm>
#include <array>
#include <cctype>

#include "core/support/lines.h"
#include "frontends/protobuf/lexer.h"
#include "frontends/protobuf/text_format.h"
#include "frontends/tensorflow/ops/catalogue.h"
#include "frontends/tensorflow/reader/fields.h"

namespace graphlens::tensorflow {
namespace {

/// Whether some field of that number passes the test. The message may be cut off, or be none.
template <class Test>
bool has_field(std::string_view message, std::uint32_t number, Test test) {
  while (const std::optional<Field> field = proto::try_take_field(message)) {
    if (field->tag == bytes_tag(number) && test(field->content)) return true;
  }
  return false;
}

bool starts_with_field(std::string_view message, std::initializer_list<std::uint32_t> tags) {
  const std::optional<Field> first = proto::try_take_field(message);
  return first && std::ranges::contains(tags, first->tag);
}

bool looks_like_name(std::string_view text) {
  return !text.empty() && std::ranges::none_of(text, [](unsigned char letter) { return letter < ' '; });
}

bool looks_named(std::string_view message) {
  return starts_with_field(message, {bytes_tag(1)}) && has_field(message, 1, looks_like_name);
}

bool looks_like_node(std::string_view node) {
  if (!has_field(node, node_field::name, looks_like_name) ||
      !has_field(node, node_field::op, looks_like_name))
    return false;
  // Other formats' nodes have an input and an output in those fields, and their op where the device is.
  const auto is_word = [](std::string_view text) {
    return !text.empty() &&
           std::ranges::all_of(text, [](unsigned char letter) { return std::isalnum(letter) != 0; });
  };
  return !has_field(node, node_field::device, is_word) ||
         has_field(node, node_field::op, [](std::string_view op) { return find_op_def(op) != nullptr; });
}

bool looks_like_library(std::string_view library) {
  return has_field(library, library_field::function, [](std::string_view function) {
    return has_field(function, function_field::signature, looks_named) ||
           has_field(function, function_field::node, looks_like_node);
  });
}

bool starts_as_graph(std::string_view graph) {
  using namespace graph_field;
  return starts_with_field(graph,
                           {bytes_tag(node), bytes_tag(library), varint_tag(version), bytes_tag(versions)});
}

bool looks_like_graph(std::string_view graph) {
  return starts_as_graph(graph) && (has_field(graph, graph_field::node, looks_like_node) ||
                                    has_field(graph, graph_field::library, looks_like_library));
}

/// Some writers do not put the fields in the order of their numbers.
bool starts_as_meta_graph(std::string_view message) {
  const std::optional<Field> first = proto::try_take_field(message);
  return first && first->tag == bytes_tag(first->number()) &&
         first->number() <= meta_graph_field::object_graph;
}

bool looks_like_meta_graph(std::string_view meta_graph) {
  using namespace meta_graph_field;
  const auto lists_ops = [](std::string_view info) {
    return has_field(info, meta_info_field::op_list,
                     [](std::string_view list) { return has_field(list, 1, looks_named); });
  };
  return starts_as_meta_graph(meta_graph) &&
         (has_field(meta_graph, meta_info, lists_ops) || has_field(meta_graph, graph, looks_like_graph));
}

/// As TensorFlow writes it: its version, and perhaps an empty library.
bool is_empty_graph(std::string_view graph) {
  bool has_versions = false;
  while (const std::optional<Field> field = proto::try_take_field(graph)) {
    if (field->tag == bytes_tag(graph_field::library) && field->size == 0) continue;
    has_versions = field->tag == bytes_tag(graph_field::versions) &&
                   starts_with_field(field->content, {varint_tag(versions_field::producer)});
    if (!has_versions) return false;
  }
  return has_versions && graph.empty();
}

bool looks_like_saved_model(std::string_view head) {
  std::optional<Field> field = proto::try_take_field(head);
  const bool has_version = field && field->tag == varint_tag(saved_model_field::schema_version);
  const bool is_version_one = has_version && field->value == 1;
  if (has_version) field = proto::try_take_field(head);
  if (!field || field->tag != bytes_tag(saved_model_field::meta_graphs)) return false;
  // The telling parts may lie beyond the head. What ONNX has in this place is a short name.
  return looks_like_meta_graph(field->content) ||
         (is_version_one && field->size > Frontend::head_size / 2 && starts_as_meta_graph(field->content));
}

FileKind recognise_binary_file(std::string_view head) {
  if (looks_like_saved_model(head)) return {Recognition::certain, Container::saved_model};
  if (looks_like_graph(head)) return {Recognition::yes, Container::graph_def};
  if (looks_like_meta_graph(head)) return {Recognition::yes, Container::meta_graph};
  // Cut off within its first node, or with nodes that have no op.
  const auto is_just_named = [](std::string_view node) {
    return looks_named(node) &&
           !has_field(node, node_field::op, [](std::string_view op) { return !op.empty(); });
  };
  const bool starts_with_node = starts_with_field(head, {bytes_tag(graph_field::node)}) &&
                                has_field(head, graph_field::node, is_just_named);
  return {starts_with_node || is_empty_graph(head) ? Recognition::maybe : Recognition::no};
}

/// The fields that the start of a text has.
struct TextEvidence {
  bool has_node = false;
  bool has_op = false;
  bool has_foreign_node = false;
  bool has_function = false;
  bool has_producer = false;

  void note(std::string_view outer, std::string_view field, bool has_string) {
    has_node |= outer == "node";
    has_op |= field == "op" && has_string;
    has_foreign_node |= field == "op_type" || field == "calculator";
    has_function |= outer == "library" && field == "function";
    has_producer |= outer == "versions" && field == "producer";
  }

  [[nodiscard]] Recognition verdict() const {
    if ((has_node && has_op) || has_function) return Recognition::yes;
    // A mistyped first field deserves the parser's message.
    return !has_foreign_node && (has_node || has_op || has_producer) ? Recognition::maybe : Recognition::no;
  }
};

FileKind recognise_text_file(std::string_view head) {
  static constexpr auto meta_graph_fields = std::to_array<std::string_view>(
      {"meta_info_def", "graph_def", "saver_def", "collection_def", "signature_def", "object_graph_def"});
  proto::Lexer in(without_bom(head), proto::Quotes::single_too);
  const auto at_field = [&] {
    if (in.token().kind != proto::TokenKind::identifier) return false;
    const proto::Token next = in.peek();
    return next.is(":") || next.is("{") || next.is("<") || (next.is("[") && in.peek(2).is("{"));
  };
  if (in.at("node") && !at_field() && in.peek(2).is(":"))
    return {Recognition::maybe, Container::graph_def, true};
  if (!at_field()) return {};
  if (in.at("saved_model_schema_version") || in.at("meta_graphs"))
    return {Recognition::certain, Container::saved_model, true};
  if (std::ranges::contains(meta_graph_fields, in.token().text))
    return {Recognition::certain, Container::meta_graph, true};

  TextEvidence evidence;
  std::string_view outer;
  for (int depth = 0; !in.at_end(); in.advance()) {
    if (in.at("{") || in.at("<")) ++depth;
    if (in.at("}") || in.at(">")) --depth;
    if (depth > 1 || !at_field()) continue;
    if (depth <= 0) outer = in.token().text;
    evidence.note(outer, depth == 1 ? in.token().text : "", in.peek(2).kind == proto::TokenKind::string);
  }
  return {evidence.verdict(), Container::graph_def, true};
}

}  // namespace

FileKind recognise_file(std::string_view head) {
  // A text that starts with a line break also starts as a node does.
  const FileKind text = recognise_text_file(head);
  if (text.recognition >= Recognition::yes) return text;
  const FileKind binary = recognise_binary_file(head);
  return binary.recognition > text.recognition ? binary : text;
}

}  // namespace graphlens::tensorflow
