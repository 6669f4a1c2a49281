#include "core/diff/hunks.h"

#include <fmt/format.h>

#include <algorithm>
#include <span>

namespace graphlens::diff {
namespace {

constexpr std::size_t context_lines = 3;

/// A line of the diff, by its numbers in the two views; 0 on the side that lacks it.
struct Row {
  std::uint32_t before = 0;
  std::uint32_t after = 0;

  [[nodiscard]] bool is_context() const { return before != 0 && after != 0; }
};

/// Every line, in the new order. Removed lines follow the line that they followed.
std::vector<Row> rows_of(std::uint32_t old_count, const Alignment& alignment) {
  std::vector<bool> is_kept(old_count + 1);
  for (const LineOrigin& origin : alignment) is_kept[origin.number] = true;

  std::vector<Row> rows;
  rows.reserve(alignment.size());
  std::vector<Row> additions;
  for (std::uint32_t number = 1; number < alignment.size(); ++number) {
    const LineOrigin origin = alignment[number];
    if (origin.number != 0 && origin.state <= LineState::renamed) {
      rows.append_range(additions);
      additions.clear();
      rows.push_back({origin.number, number});
    } else {
      if (origin.number != 0) rows.push_back({origin.number, 0});
      additions.push_back({0, number});
    }
    if (origin.number == 0) continue;
    for (std::uint32_t next = origin.number + 1; next <= old_count && !is_kept[next]; ++next) {
      rows.push_back({next, 0});
    }
  }
  rows.append_range(additions);
  return rows;
}

std::string range_text(std::span<const Row> hunk, std::uint32_t Row::* side) {
  const auto is_there = [&](const Row& row) { return row.*side != 0; };
  const auto first = std::ranges::find_if(hunk, is_there);
  return fmt::format("{},{}", first != hunk.end() ? (*first).*side : 0,
                     std::ranges::count_if(hunk, is_there));
}

void append_hunk(const TextView& before, const TextView& after, const Alignment& alignment,
                 std::span<const Row> hunk, std::string& text) {
  text += fmt::format("@@ -{} +{} @@\n", range_text(hunk, &Row::before), range_text(hunk, &Row::after));
  for (const Row& row : hunk) {
    if (row.after == 0) {
      text += '-';
      before.append(row.before, text);
    } else {
      text += row.is_context() ? ' ' : '+';
      after.append(row.after, text);
      if (alignment[row.after].state == LineState::different_invisibly) text += "  # other values";
    }
    text += '\n';
  }
}

}  // namespace

std::vector<std::uint32_t> moved_lines(const Alignment& alignment) {
  // The longest increasing subsequence: `ends[k]` is the line that best ends one of length k + 1.
  std::vector<std::uint32_t> ends;
  std::vector<std::uint32_t> previous(alignment.size());
  const auto old_number = [&](std::uint32_t number) { return alignment[number].number; };
  for (std::uint32_t number = 1; number < alignment.size(); ++number) {
    if (old_number(number) == 0) continue;
    const bool extends = ends.empty() || old_number(ends.back()) < old_number(number);
    const auto place =
        extends ? ends.end() : std::ranges::lower_bound(ends, old_number(number), {}, old_number);
    previous[number] = place == ends.begin() ? 0 : *std::prev(place);
    if (extends) {
      ends.push_back(number);
    } else {
      *place = number;
    }
  }

  std::vector<std::uint32_t> moved;
  std::uint32_t next_in_order = ends.empty() ? 0 : ends.back();
  for (auto number = static_cast<std::uint32_t>(alignment.size()); number-- > 1;) {
    if (number == next_in_order) {
      next_in_order = previous[number];
    } else if (old_number(number) != 0) {
      moved.push_back(number);
    }
  }
  return moved;
}

std::pair<std::string, std::size_t> unified_diff(const TextView& before, const TextView& after,
                                                 const Alignment& alignment, std::size_t most_lines) {
  const std::vector<Row> rows = rows_of(before.line_count(), alignment);
  std::string text;
  std::size_t omitted = 0;
  for (std::size_t first = 0; first < rows.size(); ++first) {
    if (rows[first].is_context()) continue;
    std::size_t last = first;
    for (std::size_t i = first; i < rows.size() && i <= last + (2 * context_lines) + 1; ++i) {
      if (!rows[i].is_context()) last = i;
    }
    const std::size_t begin = first - std::min(first, context_lines);
    const std::size_t end = std::min(rows.size(), last + context_lines + 1);
    if (text.empty()) text = "--- old\n+++ new\n";
    const std::size_t shown = std::min(end - begin, most_lines);
    if (shown > 0) append_hunk(before, after, alignment, std::span(rows).subspan(begin, shown), text);
    most_lines -= shown;
    omitted += end - begin - shown;
    first = last;
  }
  return {std::move(text), omitted};
}

}  // namespace graphlens::diff
