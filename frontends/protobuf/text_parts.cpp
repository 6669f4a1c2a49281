#include "frontends/protobuf/text_parts.h"

#include <cctype>

#include "frontends/protobuf/lexer.h"

namespace graphlens::proto {
namespace {

enum MessageKind : std::uint8_t { field = TextPart::own, value };

bool is_string(std::string_view atom) { return atom.starts_with('"') || atom.starts_with('\''); }

/// Whether the two belong to one value: `-` and `1`, `1.5` and `f`, or two strings.
bool continues(std::string_view atom, std::string_view next) {
  if (is_group(atom) || next == "," || next == ";") return false;
  if (is_string(atom)) return is_string(next);
  return atom == "-" || atom.end() == next.begin();
}

/// The string in `attr { key: "T" … }`, without its quotes.
std::string_view key_in(std::string_view message) {
  const Atoms atoms = atoms_of(inside_of(message));
  for (std::size_t at = 0; at + 2 < atoms.size(); ++at) {
    if (atoms[at] == "key" && is_string(atoms[at + 2])) return inside_of(atoms[at + 2]);
  }
  return {};
}

std::optional<TextParts> split_fields(std::string_view inside) {
  const Atoms atoms = atoms_of(inside);
  TextParts fields{inside};
  for (std::size_t at = 0; at < atoms.size(); ++at) {
    const std::string_view name = atoms[at++];
    if (at < atoms.size() && atoms[at] == ":") ++at;
    if (at == atoms.size()) return std::nullopt;
    while (at + 1 < atoms.size() && continues(atoms[at], atoms[at + 1])) ++at;
    std::string label(name);
    if (name == "attr" && is_group(atoms[at])) label.append(" ").append(key_in(atoms[at]));
    fields.parts.push_back({from_to(name, atoms[at]), std::move(label), field});
    if (at + 1 < atoms.size() && (atoms[at + 1] == "," || atoms[at + 1] == ";")) ++at;
  }
  return fields;
}

/// The one part of `name: value`.
std::optional<TextParts> split_field(std::string_view text) {
  const Atoms atoms = atoms_of(text);
  const std::size_t first = atoms.size() > 1 && atoms[1] == ":" ? 2 : 1;
  if (first >= atoms.size()) return std::nullopt;
  const std::string_view rest = from_to(atoms[first], atoms.back());
  return TextParts{rest,
                   {{rest, {}, is_group(atoms[first]) ? std::uint8_t{value} : std::uint8_t{TextPart::leaf}}},
                   TextParts::Joint::fixed};
}

/// JSON spells a field as `op_type` or as `opType`.
std::string member_label(std::string_view member) {
  std::string label;
  for (const unsigned char letter : Lexer(member).token().text) {
    if (letter != '_') label += static_cast<char>(std::tolower(letter));
  }
  return label;
}

}  // namespace

Atoms atoms_of(std::string_view text) {
  Atoms atoms;
  std::size_t depth = 0;
  for (Lexer in(text, Quotes::single_too); !in.at_end(); in.advance()) {
    const std::string_view token = in.token().text;
    if (depth == 0) atoms.push_back(token);
    atoms.back() = from_to(atoms.back(), token);
    if (token.size() != 1) continue;
    if (std::string_view("([{<").contains(token)) ++depth;
    if (std::string_view(")]}>").contains(token) && depth > 0) --depth;
  }
  return atoms;
}

bool is_group(std::string_view atom) {
  return atom.size() > 1 && std::string_view("([{<").contains(atom.front());
}

std::string_view inside_of(std::string_view group) { return group.substr(1, group.size() - 2); }

std::string_view from_to(std::string_view first, std::string_view last) {
  return {first.begin(), last.end()};
}

std::optional<TextParts> split_at_commas(std::string_view inside, std::uint8_t kind) {
  TextParts items{.inside = inside, .joint = TextParts::Joint::comma};
  bool is_in_item = false;
  for (const std::string_view atom : atoms_of(inside)) {
    if (atom == ",") {
      if (!is_in_item) return std::nullopt;
    } else if (is_in_item) {
      items.parts.back().text = from_to(items.parts.back().text, atom);
    } else {
      items.parts.push_back({atom, {}, kind});
    }
    is_in_item = atom != ",";
  }
  return items;
}

std::optional<TextParts> split_textproto(const TextPart& part) {
  switch (part.kind) {
    case TextPart::file: return split_fields(part.text);
    case field: return split_field(part.text);
    case value: return part.text.starts_with('[') ? std::nullopt : split_fields(inside_of(part.text));
    default: return std::nullopt;
  }
}

std::optional<TextParts> split_json(const TextPart& part) {
  if (part.kind == TextPart::file) return split_at_commas(part.text, value);
  if (part.kind == field) return split_field(part.text);
  if (part.kind != value || !is_group(part.text)) return std::nullopt;
  const bool is_object = part.text.starts_with('{');
  std::optional<TextParts> items = split_at_commas(inside_of(part.text), is_object ? field : value);
  if (!items) return items;
  for (TextPart& item : items->parts) {
    if (is_object) item.label = member_label(item.text);
    if (!is_object && !is_group(item.text)) item.kind = TextPart::leaf;
  }
  return items;
}

}  // namespace graphlens::proto
