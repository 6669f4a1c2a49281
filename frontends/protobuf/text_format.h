#pragma once

#include <expected>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/io/frontend.h"
#include "frontends/protobuf/schema.h"

/// Protobuf's text format, to and from the wire format, which is all that readers and writers know.
namespace graphlens::proto {

class TextPlaces;

/// A field's value in a parsed text. One that is absent has no place, no text and no fields.
class Located {
 public:
  /// With the field's name, unless the value stands in a list with others.
  TextRange whole;
  /// A string with its quotes; a message with its braces.
  TextRange value;

  [[nodiscard]] explicit operator bool() const { return whole.begin.line != 0; }
  /// Of a string, without quotes and escapes.
  [[nodiscard]] std::string_view text() const { return text_; }
  /// A field of this message that is not repeated.
  [[nodiscard]] Located one(std::string_view field) const;
  /// The elements of a repeated field of strings or messages.
  [[nodiscard]] std::vector<Located> all(std::string_view field) const;

 private:
  friend class TextPlaces;

  std::string_view text_;
  TextPlaces* places_ = nullptr;
  std::uint32_t index_ = 0;
};

/// What it is given lives only as long as the call.
using VisitText = std::function<void(const Located& root)>;

/// The message in wire format, or the first syntax error.
std::expected<std::string, ReadError> parse_text(const MessageType& type, std::string_view text,
                                                 const VisitText& visit = {});

struct RewrittenText;

/// The message as text. Where the `original` text, which may be empty, holds a message of that type, what it
/// says already stays as it is written there. Throws `WriteError`, with `advice` after the cause, if the text
/// could not hold all of the message.
RewrittenText rewrite_text(const MessageType& type, std::string_view encoded, std::string_view original,
                           std::string_view advice, const Task& task);

/// The shortest spelling that reads back as the same number.
std::string spell_real(float number);
std::string spell_real(double number);

/// Nothing unless a model's text is too large to be read.
std::optional<ReadError> text_size_error(std::uint64_t size);

/// Whether a file whose name ends so is to be written as text.
bool has_text_extension(const std::string& path);

/// In lower case, with its dot.
std::string extension_of(const std::string& path);

}  // namespace graphlens::proto
