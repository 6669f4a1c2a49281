#include "frontends/protobuf/plugin/text_scanner.h"

#include <absl/strings/ascii.h>
#include <google/protobuf/io/tokenizer.h>

#include <charconv>
#include <limits>
#include <memory>

#include "core/support/lines.h"
#include "frontends/protobuf/lexer.h"

namespace graphlens::proto {
namespace {

bool is_digit_of(int base, char letter) {
  return base == 16 ? absl::ascii_isxdigit(letter) : letter >= '0' && letter < '0' + base;
}

}  // namespace

TextScanner::TextScanner(std::string_view text, std::vector<std::uint32_t>* line_starts)
    : text_(text), line_starts_(line_starts) {
  take_until(0);
}

bool TextScanner::at_word() const { return absl::ascii_isalpha(next()) || next() == '_'; }

void TextScanner::note_line_break(std::size_t offset) {
  if (line_starts_ != nullptr && ends_line(text_, offset))
    line_starts_->push_back(static_cast<std::uint32_t>(offset + 1));
}

std::string_view TextScanner::take_until(std::size_t end) {
  const std::string_view taken(text_.data() + offset_, end - offset_);
  last_end_ = end;
  for (bool is_in_comment = false; end < text_.size(); ++end) {
    const char letter = text_[end];
    if (letter == ' ') continue;
    is_in_comment = letter == '#' || (is_in_comment && letter != '\n');
    if (letter >= '\t' && letter <= '\r') {
      note_line_break(end);
    } else if (!is_in_comment) {
      break;
    }
  }
  offset_ = end;
  return taken;
}

std::string_view TextScanner::take_word() {
  if (!at_word()) throw TextMistake();
  std::size_t end = offset_;
  while (absl::ascii_isalnum(at(end)) || at(end) == '_') ++end;
  return take_until(end);
}

std::size_t TextScanner::end_of_digits(std::size_t offset, int base) const {
  while (is_digit_of(base, at(offset))) ++offset;
  return offset;
}

void TextScanner::end_number(std::size_t end) {
  if (absl::ascii_isalnum(at(end)) || at(end) == '_') throw TextMistake();
  take_until(end);
}

std::uint64_t TextScanner::take_unsigned(std::uint64_t most) {
  const bool is_hexadecimal = next() == '0' && absl::ascii_tolower(at(offset_ + 1)) == 'x';
  const int plain_base = next() == '0' ? 8 : 10;
  const int base = is_hexadecimal ? 16 : plain_base;
  const std::size_t begin = offset_ + (is_hexadecimal ? 2 : 0);
  const std::size_t end = end_of_digits(begin, base);
  std::uint64_t number = 0;
  const auto error = std::from_chars(text_.data() + begin, text_.data() + end, number, base).ec;
  if (error != std::errc() || number > most) throw TextMistake();
  end_number(end);
  return number;
}

std::int64_t TextScanner::take_signed(std::uint64_t most) {
  return static_cast<std::int64_t>(accept('-') ? 0 - take_unsigned(most + 1) : take_unsigned(most));
}

double TextScanner::take_real() {
  const bool is_negative = accept('-');
  double number = 0;
  if (at_word()) {
    const std::string_view word = take_word();
    if (!is_special_real(word)) throw TextMistake();
    using Limits = std::numeric_limits<double>;
    number = absl::ascii_tolower(word.front()) == 'n' ? Limits::quiet_NaN() : Limits::infinity();
    return is_negative ? -number : number;
  }
  std::size_t end = end_of_digits(offset_, 10);
  if (next() == '0' && end > offset_ + 1) throw TextMistake();
  if (at(end) == '.') end = end_of_digits(end + 1, 10);
  if (absl::ascii_tolower(at(end)) == 'e')
    end = end_of_digits(end + (at(end + 1) == '+' || at(end + 1) == '-' ? 2 : 1), 10);
  const std::string_view digits = text_.substr(offset_, end - offset_);
  const auto [stop, error] =
      std::from_chars(std::to_address(digits.begin()), std::to_address(digits.end()), number);
  if (error == std::errc::invalid_argument || stop != std::to_address(digits.end())) throw TextMistake();
  // It is too large or too small, and protobuf knows what to make of that.
  if (error != std::errc()) number = google::protobuf::io::Tokenizer::ParseFloat(std::string(digits));
  end_number(absl::ascii_tolower(at(end)) == 'f' ? end + 1 : end);
  return is_negative ? -number : number;
}

void TextScanner::skip_number() {
  accept('-');
  const bool is_hexadecimal = absl::ascii_tolower(at(offset_ + 1)) == 'x';
  if (next() == '0' && (is_hexadecimal || is_digit_of(8, at(offset_ + 1)))) {
    end_number(end_of_digits(offset_ + 2, is_hexadecimal ? 16 : 8));
  } else {
    take_real();
  }
}

bool TextScanner::is_escape(std::size_t offset) const {
  const auto has_hexadecimals = [&](std::size_t count) {
    return TextScanner(text_.substr(offset, count + 1)).end_of_digits(1, 16) == count + 1;
  };
  switch (const char letter = at(offset)) {
    case 'x':
    case 'X': return has_hexadecimals(1);
    case 'u': return has_hexadecimals(4);
    case 'U': return has_hexadecimals(8) && text_.substr(offset + 1, 3) <= "001";
    default: return is_digit_of(8, letter) || std::string_view("abfnrtv\\?'\"").contains(letter);
  }
}

std::string_view TextScanner::take_quoted() {
  const char quote = next();
  if (quote != '"' && quote != '\'') throw TextMistake();
  std::size_t end = offset_ + 1;
  for (; at(end) != quote; ++end) {
    const char letter = at(end);
    if (letter == '\0' || letter == '\n' || (letter == '\\' && !is_escape(++end))) throw TextMistake();
    if (letter == '\r') note_line_break(end);
  }
  return take_until(end + 1);
}

std::string_view TextScanner::take_string(std::string& buffer) {
  const auto at_string = [&] { return next() == '"' || next() == '\''; };
  std::string_view quoted = take_quoted();
  if (!at_string() && !quoted.contains('\\')) return quoted.substr(1, quoted.size() - 2);
  buffer.clear();
  for (;; quoted = take_quoted()) {
    google::protobuf::io::Tokenizer::ParseStringAppend(std::string(quoted), &buffer);
    if (!at_string()) return buffer.empty() ? std::string_view() : buffer;
  }
}

}  // namespace graphlens::proto
