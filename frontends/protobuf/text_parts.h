#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

/// A text as a tree of parts, told from its tokens alone. Each level is split only when it is asked for.
namespace graphlens::proto {

/// A field, a node, a list in brackets, a number.
struct TextPart {
  /// Says how it is split in turn. A syntax numbers its other kinds from `own`.
  enum Kind : std::uint8_t { leaf, file, own };

  /// From its first token to its last.
  std::string_view text;
  /// Only the order of parts with the same label has a meaning.
  std::string label;
  std::uint8_t kind = leaf;
};

/// What a part is made of.
struct TextParts {
  enum class Joint : std::uint8_t {
    blank,
    comma,
    /// A part can be changed, but none added or removed.
    fixed,
  };

  /// The text without its brackets. Only blanks, comments and separators lie between the parts.
  std::string_view inside;
  std::vector<TextPart> parts;
  Joint joint = Joint::blank;
};

/// Nothing for a leaf, and for what it cannot make out.
using SplitText = std::optional<TextParts> (*)(const TextPart&);

std::optional<TextParts> split_textproto(const TextPart& part);
std::optional<TextParts> split_json(const TextPart& part);

// For writing such a function.

/// Tokens, and whole groups in brackets.
using Atoms = std::vector<std::string_view>;

Atoms atoms_of(std::string_view text);
bool is_group(std::string_view atom);
std::string_view inside_of(std::string_view group);
/// From the start of one to the end of the other, which lie in one text.
std::string_view from_to(std::string_view first, std::string_view last);
/// The items between commas, all of one kind and with no label. Nothing if one is empty.
std::optional<TextParts> split_at_commas(std::string_view inside, std::uint8_t kind);

}  // namespace graphlens::proto
