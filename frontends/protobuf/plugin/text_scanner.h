#pragma once

#include <cstddef>
#include <cstdint>
#include <exception>
#include <string>
#include <string_view>
#include <vector>

namespace graphlens::proto {

/// The text breaks the grammar or its schema.
struct TextMistake : std::exception {};

/// Takes the words, numbers and strings of protobuf's text format off a text, each with the blanks and
/// comments after it. Throws `TextMistake` where another stands.
class TextScanner {
 public:
  /// Adds the offset of each further line to `line_starts`, unless that is null.
  explicit TextScanner(std::string_view text, std::vector<std::uint32_t>* line_starts = nullptr);

  [[nodiscard]] char next() const { return at(offset_); }
  [[nodiscard]] bool at_end() const { return offset_ == text_.size(); }
  [[nodiscard]] bool at_word() const;
  [[nodiscard]] std::uint32_t offset() const { return static_cast<std::uint32_t>(offset_); }
  /// Of what was taken last.
  [[nodiscard]] std::uint32_t last_end() const { return static_cast<std::uint32_t>(last_end_); }

  bool accept(char symbol) {
    if (next() != symbol) return false;
    take_until(offset_ + 1);
    return true;
  }
  void expect(char symbol) {
    if (!accept(symbol)) throw TextMistake();
  }
  std::string_view take_word();
  std::uint64_t take_unsigned(std::uint64_t most);
  std::int64_t take_signed(std::uint64_t most);
  double take_real();
  /// Of any kind and size.
  void skip_number();
  /// Strings that follow each other are one. The result lies in the text or in `buffer`.
  std::string_view take_string(std::string& buffer);

 private:
  [[nodiscard]] char at(std::size_t offset) const { return offset < text_.size() ? text_[offset] : '\0'; }
  [[nodiscard]] std::size_t end_of_digits(std::size_t offset, int base) const;
  [[nodiscard]] bool is_escape(std::size_t offset) const;
  std::string_view take_until(std::size_t end);
  void end_number(std::size_t end);
  std::string_view take_quoted();
  void note_line_break(std::size_t offset);

  std::string_view text_;
  std::vector<std::uint32_t>* line_starts_;
  std::size_t offset_ = 0;
  std::size_t last_end_ = 0;
};

}  // namespace graphlens::proto
