#include "daemon/lsp/tokens.h"

#include <algorithm>
#include <cctype>
#include <utility>

namespace graphlens::lsp {
namespace {

/// In the order of `token_types`.
enum class TokenType : std::uint8_t {
  keyword,
  function,
  variable,
  parameter,
  property,
  type,
  number,
  string,
  comment
};

// Bits, in the order of `token_modifiers`.
constexpr std::uint32_t declaration = 1;
constexpr std::uint32_t readonly = 2;

constexpr auto keywords = std::to_array<std::string_view>(
    {"model", "ir", "opset", "graph", "function", "input", "weight", "output", "after", "true", "false"});
constexpr auto type_words =
    std::to_array<std::string_view>({"sparse", "sequence", "map", "optional", "opaque"});

bool is_digit(char character) { return character >= '0' && character <= '9'; }

std::size_t size_of_word(std::string_view text) {
  const auto is_in_word = [](unsigned char byte) {
    return std::isalnum(byte) != 0 || byte == '_' || byte == '.' || byte >= 0x80;
  };
  return static_cast<std::size_t>(std::ranges::find_if_not(text, is_in_word) - text.begin());
}

std::size_t size_of_string(std::string_view text) {
  std::size_t end = 1;
  while (end < text.size() && text[end] != '"') end += text[end] == '\\' ? 2 : 1;
  return std::min(end + 1, text.size());
}

class TokenWriter {
 public:
  TokenWriter(Pages& pages, std::uint32_t page) : pages_(pages), model_(pages.model()), page_(page) {}

  void add_line(std::uint32_t number) {
    const std::string line = pages_.is_listing() ? model_.text->line(number) : "";
    std::size_t done = 0;
    for (const Mention& mention : model_.text->mentions_on(number, number)) {
      add_literals(number, std::string_view(line).substr(0, mention.range.begin.column - 1), done);
      add_mention(mention);
      done = mention.range.end.column - 1;
    }
    add_literals(number, line, done);
  }

  void add_link(const Pages::Link& link) { add(link.range, TokenType::comment); }

  std::vector<std::uint32_t> take() && { return std::move(data_); }

 private:
  void add(const Range& range, TokenType type, std::uint32_t modifiers = 0) {
    if (range.start.line != range.end.line || range.start.character == range.end.character) return;
    const Position last = std::exchange(last_, range.start);
    data_.insert(data_.end(),
                 {range.start.line - last.line,
                  range.start.character - (range.start.line == last.line ? last.character : 0),
                  range.end.character - range.start.character, std::to_underlying(type), modifiers});
  }

  void add_mention(const Mention& mention) {
    const Range range = pages_.range_on(page_, mention.range);
    if (mention.names_value()) {
      const ValueKind kind = mention.value ? model_.analysis->index()[mention.value].kind : ValueKind::output;
      add(range, kind == ValueKind::input ? TokenType::parameter : TokenType::variable,
          (mention.defines_value() ? declaration : 0) | (kind == ValueKind::initializer ? readonly : 0));
    } else if (mention.at.part == Part::op || mention.at.part == Part::header) {
      add(range, TokenType::function, mention.at.part == Part::header ? declaration : 0);
    } else if (mention.at.part == Part::attribute) {
      add(range, TokenType::property);
    } else if (mention.at.part == Part::node) {
      add(range, TokenType::comment);
    }
  }

  /// What the text view writes between names: keywords, types and attributes' values.
  void add_literals(std::uint32_t number, std::string_view line, std::size_t at) {
    while (at < line.size()) {
      const std::string_view rest = line.substr(at);
      const std::size_t size = rest.front() == '"' ? size_of_string(rest) : std::max(size_of_word(rest), 1UZ);
      if (const auto type = type_of_literal(rest, size)) {
        const auto column = static_cast<std::uint32_t>(at + 1);
        add(pages_.range_on(page_, {{number, column}, {number, column + static_cast<std::uint32_t>(size)}}),
            *type);
      }
      if (rest.front() == '[' || rest.front() == ']') is_in_brackets_ = rest.front() == '[';
      at += size;
    }
  }

  [[nodiscard]] std::optional<TokenType> type_of_literal(std::string_view rest, std::size_t size) const {
    const std::string_view word = rest.substr(0, size);
    if (word.front() == '"') return TokenType::string;
    if (word == "#") return TokenType::comment;
    if (is_digit(word.front())) return TokenType::number;
    // A dimension may be called anything.
    if (is_in_brackets_) return std::nullopt;
    if (dtype_named(word) || std::ranges::contains(type_words, word)) return TokenType::type;
    if (std::ranges::contains(keywords, word)) return TokenType::keyword;
    return std::nullopt;
  }

  Pages& pages_;
  const CheckedModel& model_;
  std::uint32_t page_;
  bool is_in_brackets_ = false;
  Position last_;
  std::vector<std::uint32_t> data_;
};

}  // namespace

std::vector<std::uint32_t> semantic_tokens(Pages& pages, std::uint32_t page, const TextRange& lines,
                                           const Task& task) {
  TokenWriter writer(pages, page);
  const std::vector<Pages::Link> links = pages.links(page);
  if (page > 1 && lines.begin.line == pages.first_line(page)) writer.add_link(links.front());
  for (std::uint32_t number = lines.begin.line; number <= lines.end.line; ++number) {
    task.throw_if_cancelled();
    writer.add_line(number);
  }
  if (!links.empty() && links.back().target > page && lines.end.line == pages.last_line(page)) {
    writer.add_link(links.back());
  }
  return std::move(writer).take();
}

}  // namespace graphlens::lsp
