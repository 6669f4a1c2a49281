#include "frontends/protobuf/list_layout.h"

#include <algorithm>
#include <ranges>

#include "frontends/protobuf/lexer.h"

namespace graphlens::proto {
namespace {

constexpr auto nowhere = std::string_view::npos;

/// Where the line that `from` is on ends, before its line break.
std::size_t line_end(std::string_view text, std::size_t from) {
  return std::min(text.find_first_of("\r\n", from), text.size());
}

/// In a gap, which has no strings.
std::size_t separator_in(std::string_view gap) {
  std::size_t at = gap.find_first_of(",;#");
  while (at != nowhere && gap[at] == '#') at = gap.find_first_of(",;#", line_end(gap, at));
  return at;
}

/// How much of a gap belongs to what stands before it: the separator, and the rest of that line.
std::size_t trail_size(std::string_view gap) {
  const std::size_t separator = separator_in(gap);
  const std::size_t after = separator == nowhere ? 0 : separator + 1;
  return gap.find_first_of("\n#", after) == nowhere ? after : line_end(gap, after);
}

std::string_view last_line_of(std::string_view text) { return text.substr(text.rfind('\n') + 1); }

std::string_view leading_blanks(std::string_view line) {
  return line.substr(0, line.find_first_not_of(" \t"));
}

/// Calls `visit` with each token and the gap before it, and last with the final gap and no token.
template <class Visit>
void for_each_gap(std::string_view text, Visit visit) {
  auto passed = text.begin();
  for (Lexer in(text, Quotes::single_too); !in.at_end(); in.advance()) {
    visit(std::string_view(passed, in.token().text.begin()), in.token().text);
    passed = in.token().text.end();
  }
  visit(std::string_view(passed, text.end()), std::string_view());
}

}  // namespace

std::vector<std::string_view> comments_in(std::string_view text) {
  std::vector<std::string_view> comments;
  if (!text.contains('#')) return comments;
  for_each_gap(text, [&](std::string_view gap, std::string_view /*token*/) {
    for (std::size_t at = gap.find('#'); at != nowhere; at = gap.find('#', line_end(gap, at)))
      comments.push_back(gap.substr(at, line_end(gap, at) - at));
  });
  return comments;
}

ListLayout::ListLayout(const TextParts& list, std::string_view file, std::string_view line_break)
    : list_(&list), file_(file), line_break_(line_break), around_(list.parts.size()) {
  auto passed = list.inside.begin();
  for (std::size_t at = 0; at <= list.parts.size(); ++at) {
    const bool is_end = at == list.parts.size();
    const std::string_view gap(passed, is_end ? list.inside.end() : list.parts[at].text.begin());
    // The comments that open a file are about all of it.
    const std::size_t cut = gap.begin() == file.begin() ? gap.size() : trail_size(gap);
    (at == 0 ? head_ : around_[at - 1].trail) = gap.substr(0, cut);
    (is_end ? tail_ : around_[at].lead) = gap.substr(cut);
    if (!is_end) passed = list.parts[at].text.end();
  }
}

/// Of the line that the place is on. A line of megabytes is not searched to its start for each part.
std::string_view ListLayout::indent_at(std::string_view place) const {
  constexpr std::ptrdiff_t longest_line = 4096;
  const std::ptrdiff_t offset = place.begin() - file_.begin();
  return leading_blanks(last_line_of({place.begin() - std::min(offset, longest_line), place.begin()}));
}

/// What parts like the one at `near` have before them, comments aside.
std::string ListLayout::usual_lead(std::size_t near, std::string_view printed_gap) const {
  const std::vector<TextPart>& parts = list_->parts;
  if (parts.empty()) return " ";
  // Parts of different kinds, as a node's name and its outputs, show no style. The printer's is used.
  const bool is_uniform = list_->joint == TextParts::Joint::comma || parts.front().kind == parts.back().kind;
  const std::size_t sample = near == 0 && parts.size() > 1 ? 1 : near;
  const bool starts_file = parts.size() == 1 && list_->inside.begin() == file_.begin();
  if (is_uniform ? around_[sample].lead.contains('\n') || starts_file : printed_gap.contains('\n'))
    return std::string(line_break_).append(indent_at(parts[is_uniform ? sample : near].text));
  if (!is_uniform) return std::string(printed_gap);
  return sample == 0 || list_->joint == TextParts::Joint::blank ? " " : std::string(around_[sample].lead);
}

std::string ListLayout::lead_for(const Entry& entry, std::size_t near, bool is_first) const {
  const std::string_view own = entry.origin ? around_[*entry.origin].lead : std::string_view();
  if (is_first && !around_.empty() && entry.origin != 0) {
    const std::string_view first = around_.front().lead;
    if (!own.contains('#')) {
      return first.contains('\n') ? std::string(line_break_).append(last_line_of(first)) : std::string(first);
    }
    const bool starts_line =
        text_.ends_with('\n') || (text_.empty() && list_->inside.begin() == file_.begin());
    return std::string(starts_line ? own.substr(own.find('\n') + 1) : own);
  }
  if (is_first || (entry.origin && (entry.origin != 0 || own.contains('\n')))) return std::string(own);
  return usual_lead(near, entry.origin ? " " : entry.printed_gap);
}

/// The printer's text, indented as its new place asks.
std::string ListLayout::fitted(std::string_view printed, std::string_view indent, bool on_one_line) const {
  if (!printed.contains('\n')) return std::string(printed);
  // The last line closes what the first opened.
  const std::size_t old_indent = leading_blanks(last_line_of(printed)).size();
  std::string text;
  for_each_gap(printed, [&](std::string_view gap, std::string_view token) {
    if (!gap.contains('\n')) {
      text += gap;
    } else if (on_one_line) {
      text += ' ';
    } else {
      const std::string_view blanks = last_line_of(gap);
      text.append(line_break_).append(indent).append(blanks.substr(std::min(old_indent, blanks.size())));
    }
    text += token;
  });
  return text;
}

void ListLayout::write_gap(std::string_view gap, std::string_view indent) {
  if (ends_in_comment_ && !gap.starts_with('\n') && !gap.starts_with("\r\n")) {
    text_.append(line_break_).append(indent);
    gap.remove_prefix(leading_blanks(gap).size());
  }
  text_ += gap;
  ends_in_comment_ = last_line_of(gap).contains('#');
}

void ListLayout::write_comments(const std::vector<std::string_view>& comments, std::string_view indent) {
  for (const std::string_view comment : comments) {
    const bool starts_line =
        text_.ends_with('\n') || (text_.empty() && list_->inside.begin() == file_.begin());
    text_.append(starts_line ? "" : line_break_).append(indent).append(comment);
    ends_in_comment_ = true;
  }
}

/// What is left of the run of removed parts that starts there.
void ListLayout::write_removed_from(std::size_t position) {
  for (; position < around_.size() && !is_kept_[position]; ++position) {
    const auto [lead, trail] = around_[position];
    const std::string_view text = list_->parts[position].text;
    const std::string_view indent = indent_at(text);
    // The lines above it stay as they are, blank ones too.
    if (lead.contains('\n') && (lead.contains('#') || position + 1 < around_.size())) {
      std::string_view above = lead.substr(0, lead.rfind('\n'));
      if (above.ends_with('\r')) above.remove_suffix(1);
      if (!above.empty()) write_gap(above, indent);
    }
    write_comments(comments_in(from_to(text, trail)), indent);
  }
}

void ListLayout::write_trail(std::string_view trail, bool is_last) {
  std::string gap(trail);
  if (list_->joint == TextParts::Joint::comma) {
    const std::size_t comma = separator_in(trail);
    if (comma == nowhere && !is_last) gap.insert(0, ",");
    if (comma != nowhere && is_last) gap.erase(comma, 1);
  }
  write_gap(gap, {});
}

std::string ListLayout::write(const std::vector<Entry>& entries) {
  is_kept_.assign(around_.size(), false);
  for (const Entry& entry : entries) {
    if (entry.origin) is_kept_[*entry.origin] = true;
  }
  write_gap(head_, {});
  write_removed_from(0);
  std::size_t near = 0;
  for (const Entry& entry : entries) {
    near = entry.origin.value_or(near);
    const std::string_view old = around_.empty() ? list_->inside : list_->parts[near].text;
    const std::string lead = lead_for(entry, near, &entry == &entries.front());
    const bool is_laid_out = entry.is_printed || ends_in_comment_;
    const std::string_view indent = is_laid_out ? indent_at(old) : std::string_view();
    write_comments(entry.comments, indent);
    write_gap(lead, indent);
    // A message that was written on one line is followed by others like it.
    const bool on_one_line = entry.is_printed && !old.contains('\n') &&
                             (old.ends_with('}') || !(lead.contains('\n') || list_->inside.contains('\n')));
    text_ += entry.is_printed ? fitted(entry.text, indent, on_one_line) : entry.text;
    write_trail(entry.origin ? around_[near].trail : std::string_view(), &entry == &entries.back());
    if (entry.origin) write_removed_from(near + 1);
  }
  write_gap(tail_, indent_at(list_->inside));
  return std::move(text_);
}

}  // namespace graphlens::proto
