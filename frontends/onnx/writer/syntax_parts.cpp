#include "frontends/onnx/writer/syntax_parts.h"

#include <algorithm>

#include "frontends/protobuf/lexer.h"

namespace graphlens::onnx {
namespace {

using proto::Atoms;
using proto::atoms_of;
using proto::from_to;
using proto::inside_of;
using proto::is_group;
using proto::TextPart;
using proto::TextParts;

namespace part_kind {
constexpr std::uint8_t leaf = TextPart::leaf;
enum : std::uint8_t {
  /// Or a function; with its header.
  graph = TextPart::own,
  header,
  /// The initializers and declared types in `<…>`.
  declarations,
  body,
  node,
  /// A node's outputs, which have no brackets.
  outputs,
  attributes,
  attribute,
  /// Any other group in brackets.
  list,
  /// Any other run of tokens and groups.
  phrase,
};
}  // namespace part_kind

/// Each graph or function ends with its body.
std::optional<TextParts> split_file(std::string_view text) {
  TextParts graphs{text};
  std::string_view first;
  for (const std::string_view atom : atoms_of(text)) {
    if (first.empty()) first = atom;
    if (!atom.starts_with('{')) continue;
    graphs.parts.push_back({from_to(std::exchange(first, {}), atom),
                            graphs.parts.empty() ? "graph" : "function", part_kind::graph});
  }
  return first.empty() ? std::optional(std::move(graphs)) : std::nullopt;
}

TextParts split_graph(std::string_view text) {
  TextParts graph{text};
  bool is_past_arrow = false;
  for (const std::string_view atom : atoms_of(text)) {
    if (atom.starts_with('{')) {
      graph.parts.push_back({atom, "body", part_kind::body});
    } else if (atom.starts_with('(')) {
      graph.parts.push_back({atom, is_past_arrow ? "outputs" : "inputs", part_kind::list});
    } else if (!atom.starts_with('<')) {
      is_past_arrow |= atom == "=>";
      graph.parts.push_back({atom, is_past_arrow ? "=>" : "name"});
    } else if (graph.parts.empty()) {
      graph.parts.push_back({atom, "header", part_kind::header});
    } else if (is_past_arrow) {
      graph.parts.push_back({atom, "declarations", part_kind::declarations});
    } else {
      graph.parts.push_back({atom, "attributes", part_kind::attributes});
    }
  }
  return graph;
}

/// A node ends with its inputs, or with attributes after them.
std::optional<TextParts> split_body(std::string_view inside) {
  TextParts body{inside};
  bool is_complete = true;
  for (const std::string_view atom : atoms_of(inside)) {
    if (is_complete && (!atom.starts_with('<') || body.parts.empty())) {
      body.parts.push_back({atom, {}, part_kind::node});
      is_complete = false;
    }
    body.parts.back().text = from_to(body.parts.back().text, atom);
    is_complete |= atom.starts_with('(');
  }
  return is_complete ? std::optional(std::move(body)) : std::nullopt;
}

TextParts split_node(std::string_view text) {
  TextParts node{text};
  bool is_past_equals = false;
  for (const std::string_view atom : atoms_of(text)) {
    const std::string_view run = is_past_equals ? "op" : "outputs";
    if (atom.starts_with('<')) {
      node.parts.push_back({atom, "attributes", part_kind::attributes});
    } else if (is_group(atom)) {
      node.parts.push_back({atom, is_past_equals ? "inputs" : "name", part_kind::list});
    } else if (atom == "=") {
      node.parts.push_back({atom, "="});
      is_past_equals = true;
    } else if (!node.parts.empty() && node.parts.back().label == run) {
      node.parts.back().text = from_to(node.parts.back().text, atom);
    } else {
      node.parts.push_back({atom, std::string(run),
                            is_past_equals ? part_kind::leaf : std::to_underlying(part_kind::outputs)});
    }
  }
  return node;
}

std::optional<TextParts> split_attribute(std::string_view text) {
  const Atoms atoms = atoms_of(text);
  const auto equals = std::ranges::find(atoms, "=");
  if (atoms.end() - equals < 2) return std::nullopt;
  const std::uint8_t kind = std::ranges::contains(atoms, "=>") ? part_kind::graph : part_kind::phrase;
  return TextParts{
      text,
      {{from_to(atoms.front(), *equals), "name"}, {from_to(equals[1], atoms.back()), "value", kind}},
      TextParts::Joint::fixed};
}

TextParts split_phrase(std::string_view text) {
  TextParts phrase{.inside = text, .joint = TextParts::Joint::fixed};
  for (const std::string_view atom : atoms_of(text)) {
    if (is_group(atom)) {
      phrase.parts.push_back({atom, {atom.front()}, part_kind::list});
    } else {
      phrase.parts.push_back({atom, atom == "=" ? "=" : ""});
    }
  }
  return phrase;
}

/// Its name, and whether it has values.
std::string declaration_label(std::string_view text) {
  const Atoms atoms = atoms_of(text);
  const auto equals = std::ranges::find(atoms, "=");
  if (equals == atoms.begin()) return {};
  return (equals == atoms.end() ? ":" : "=") + proto::Lexer(equals[-1]).token().value();
}

std::optional<TextParts> split_list(std::string_view inside, std::uint8_t kind) {
  std::optional<TextParts> list = proto::split_at_commas(inside, part_kind::phrase);
  if (!list) return list;
  for (TextPart& item : list->parts) {
    const std::string_view first = proto::Lexer(item.text).token().text;
    if (kind == part_kind::header) item.label = first;
    if (kind == part_kind::declarations) item.label = declaration_label(item.text);
    if (kind == part_kind::attributes) item.kind = part_kind::attribute;
    if (first == item.text) item.kind = part_kind::leaf;
  }
  return list;
}

}  // namespace

std::optional<TextParts> split_onnx_syntax(const TextPart& part) {
  switch (part.kind) {
    case TextPart::leaf: return std::nullopt;
    case TextPart::file: return split_file(part.text);
    case part_kind::graph: return split_graph(part.text);
    case part_kind::body: return split_body(inside_of(part.text));
    case part_kind::node: return split_node(part.text);
    case part_kind::attribute: return split_attribute(part.text);
    case part_kind::phrase: return split_phrase(part.text);
    case part_kind::outputs: return split_list(part.text, part.kind);
    default: return split_list(inside_of(part.text), part.kind);
  }
}

}  // namespace graphlens::onnx
