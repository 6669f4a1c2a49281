#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "frontends/protobuf/text_parts.h"

namespace graphlens::proto {

/// The comments in a text that starts outside any token.
std::vector<std::string_view> comments_in(std::string_view text);

/// What stands around the parts of a list in a user's text: blanks, separators and comments. It writes the
/// list again with other parts, in the same style, and with every comment.
class ListLayout {
 public:
  struct Entry {
    /// The old part whose comments it takes along, if it is not new.
    std::optional<std::size_t> origin;
    /// What takes that part's place.
    std::string text;
    /// For a new one: what the printer has before it, and the text as printed, which is laid out to fit.
    std::string_view printed_gap;
    /// Of the part that it replaces whole.
    std::vector<std::string_view> comments;
    /// Whether `text` comes from the printer.
    bool is_printed = false;
  };

  /// `file` is the whole text that the list lies in.
  ListLayout(const TextParts& list, std::string_view file, std::string_view line_break);

  /// The new `inside`. Old parts that no entry stems from leave only their comments.
  std::string write(const std::vector<Entry>& entries);

 private:
  /// A gap between two parts is cut in two: what ends the line of the first, and what leads to the second.
  struct Surroundings {
    std::string_view lead;
    std::string_view trail;
  };

  [[nodiscard]] std::string_view indent_at(std::string_view place) const;
  [[nodiscard]] std::string usual_lead(std::size_t near, std::string_view printed_gap) const;
  [[nodiscard]] std::string lead_for(const Entry& entry, std::size_t near, bool is_first) const;
  [[nodiscard]] std::string fitted(std::string_view printed, std::string_view indent, bool on_one_line) const;
  void write_removed_from(std::size_t position);
  void write_comments(const std::vector<std::string_view>& comments, std::string_view indent);
  void write_gap(std::string_view gap, std::string_view indent);
  void write_trail(std::string_view trail, bool is_last);

  const TextParts* list_;
  std::string_view file_;
  std::string_view line_break_;
  std::string_view head_;
  std::vector<Surroundings> around_;
  std::string_view tail_;

  std::vector<bool> is_kept_;
  std::string text_;
  bool ends_in_comment_ = false;
};

}  // namespace graphlens::proto
