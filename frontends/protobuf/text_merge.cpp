#include "frontends/protobuf/text_merge.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>
#include <unordered_map>

#include "core/support/lines.h"
#include "frontends/protobuf/list_layout.h"
#include "frontends/protobuf/part_matching.h"
#include "frontends/protobuf/text_format.h"

namespace graphlens::proto {
namespace {

using Entry = ListLayout::Entry;
using Positions = std::vector<std::size_t>;

/// One part as the user wrote it, as it is printed, and as it is printed once changed.
template <class T>
struct Versions {
  T written;
  T before;
  T after;
};

std::vector<std::string_view> texts_at(const TextParts& list, const Positions& positions) {
  return {std::from_range,
          std::views::transform(positions, [&](std::size_t at) { return list.parts[at].text; })};
}

/// Where the parts of one label stand in each version of a list, and what becomes of them.
struct LabelGroup {
  Versions<Positions> at;
  bool is_unchanged = false;
  /// For each of `at.after`, an index into `at.written` and `at.before`.
  std::vector<std::optional<std::size_t>> origins;
  /// The places of the written parts that stay. They are filled in the new order.
  Positions slots;
  std::size_t next_part = 0;
  std::size_t next_slot = 0;
  /// Where the last part was put.
  std::vector<Entry>* last = nullptr;

  void match(const Versions<TextParts>& lists) {
    const std::vector<std::string_view> before = texts_at(lists.before, at.before);
    const std::vector<std::string_view> after = texts_at(lists.after, at.after);
    is_unchanged = before == after;
    if (is_unchanged) return;
    origins.resize(after.size());
    // The user may have written them in another way, as one list; that is then replaced whole.
    if (at.written.size() != before.size()) return;
    const auto is_leaf = [&](std::size_t position) {
      return lists.after.parts[position].kind == TextPart::leaf;
    };
    if (lists.after.joint == TextParts::Joint::fixed ||
        (before.size() == after.size() && std::ranges::all_of(at.after, is_leaf))) {
      for (std::size_t i = 0; i < after.size(); ++i) origins[i] = i;
    } else {
      origins = match_parts(before, after);
    }
    for (const std::optional<std::size_t>& origin : origins) {
      if (origin) slots.push_back(at.written[*origin]);
    }
    std::ranges::sort(slots);
  }
};

class TextMerger {
 public:
  TextMerger(std::string_view original, SplitText split, const Task& task)
      : original_(original), split_(split), task_(task) {
    const std::size_t first_break = original.find('\n');
    if (first_break != std::string_view::npos && original.substr(0, first_break).ends_with('\r'))
      line_break_ = "\r\n";
  }

  /// Nothing if the part has to be replaced whole.
  [[nodiscard]] std::optional<std::string> merge(const Versions<const TextPart&>& part) const {
    if (part.before.text == part.after.text) return std::string(part.written.text);
    task_.throw_if_cancelled();
    if (part.written.kind != part.before.kind || part.before.kind != part.after.kind) return std::nullopt;
    auto written = split_(part.written);
    auto before = split_(part.before);
    auto after = split_(part.after);
    if (!written || !before || !after) return std::nullopt;
    const auto are_alike = [](const TextParts& a, const TextParts& b) {
      return a.joint == b.joint &&
             (a.joint != TextParts::Joint::fixed ||
              std::ranges::equal(a.parts, b.parts, {}, &TextPart::label, &TextPart::label));
    };
    if (!are_alike(*written, *before) || !are_alike(*before, *after)) return std::nullopt;

    const Versions<TextParts> lists{std::move(*written), std::move(*before), std::move(*after)};
    const std::string_view whole = part.written.text;
    const std::string_view inside = lists.written.inside;
    return std::string(whole.begin(), inside.begin())
        .append(ListLayout(lists.written, original_, line_break_).write(entries_for(lists)))
        .append(inside.end(), whole.end());
  }

 private:
  using Groups = std::unordered_map<std::string_view, LabelGroup>;

  static Groups groups_of(const Versions<TextParts>& lists) {
    Groups groups;
    const auto add = [&](const TextParts& list, Positions Versions<Positions>::* version) {
      for (std::size_t at = 0; at < list.parts.size(); ++at)
        (groups[list.parts[at].label].at.*version).push_back(at);
    };
    add(lists.written, &Versions<Positions>::written);
    add(lists.before, &Versions<Positions>::before);
    add(lists.after, &Versions<Positions>::after);
    for (LabelGroup& group : std::views::values(groups)) group.match(lists);
    return groups;
  }

  [[nodiscard]] Entry changed_entry(const Versions<TextParts>& lists, const LabelGroup& group,
                                    std::size_t origin, const TextPart& after) const {
    const std::size_t position = group.at.written[origin];
    const TextPart& written = lists.written.parts[position];
    if (auto text = merge({written, lists.before.parts[group.at.before[origin]], after}))
      return {.origin = position, .text = std::move(*text)};
    return {.origin = position,
            .text = std::string(after.text),
            .comments = comments_in(written.text),
            .is_printed = true};
  }

  static Entry new_entry(const TextParts& list, std::size_t position) {
    const std::string_view text = list.parts[position].text;
    const std::string_view gap =
        position == 0 ? " " : std::string_view(list.parts[position - 1].text.end(), text.begin());
    return {.text = std::string(text), .printed_gap = gap, .is_printed = true};
  }

  /// Labels keep the order that the user gave them; the parts of one label take the new order.
  [[nodiscard]] std::vector<Entry> entries_for(const Versions<TextParts>& lists) const {
    Groups groups = groups_of(lists);
    // What comes before the written part at `n` goes to `2n`, and what takes its place or follows to `2n +
    // 1`.
    std::vector<std::vector<Entry>> buckets((2 * lists.written.parts.size()) + 1);
    for (std::size_t at = 0; at < lists.written.parts.size(); ++at) {
      const TextPart& part = lists.written.parts[at];
      if (groups[part.label].is_unchanged)
        buckets[(2 * at) + 1].push_back({.origin = at, .text = std::string(part.text)});
    }

    std::vector<Entry>* previous = &buckets.front();
    for (std::size_t at = 0; at < lists.after.parts.size(); ++at) {
      const TextPart& part = lists.after.parts[at];
      LabelGroup& group = groups[part.label];
      if (group.is_unchanged) {
        if (!group.at.written.empty()) previous = &buckets[(2 * group.at.written.back()) + 1];
        continue;
      }
      if (const std::optional<std::size_t> origin = group.origins[group.next_part++]) {
        group.last = &buckets[(2 * group.slots[group.next_slot++]) + 1];
        group.last->push_back(changed_entry(lists, group, *origin, part));
      } else {
        const Positions& places = group.slots.empty() ? group.at.written : group.slots;
        if (group.last == nullptr) group.last = places.empty() ? previous : &buckets[2 * places.front()];
        group.last->push_back(new_entry(lists.after, at));
      }
      previous = group.last;
    }
    return {std::from_range, std::views::as_rvalue(std::views::join(buckets))};
  }

  std::string_view original_;
  SplitText split_;
  const Task& task_;
  std::string_view line_break_ = "\n";
};

}  // namespace

RewrittenText keep_unchanged_text(std::string_view original, std::string printed, const TextGrammar& grammar,
                                  const Task& task) {
  const std::string_view text = without_bom(original);
  const std::optional<std::string> before = text.empty() ? std::nullopt : grammar.reprint(text);
  if (!before) return {std::move(printed)};
  if (*before == printed) return {std::string(original)};

  const auto as_file = [](std::string_view whole) { return TextPart{whole, {}, TextPart::file}; };
  const TextMerger merger(text, grammar.split, task);
  const std::optional<std::string> merged = merger.merge({as_file(text), as_file(*before), as_file(printed)});
  if (const auto meant = merged ? grammar.reprint(*merged) : std::nullopt;
      meant && (meant == printed || meant == grammar.reprint(printed))) {
    return {std::string(original.begin(), text.begin()) + *merged};
  }
  std::string comments;
  for (const std::string_view comment : comments_in(text)) comments.append(comment).append("\n");
  return {
      comments + printed,
      {"the change could not be worked into the text, so it is printed anew, with any comments at its top"}};
}

std::string text_of_original(const Model& model, const WriteRequest& request) {
  // A text is parsed into bytes in memory; a binary file is read where it lies.
  if (!request.original || !model.source || model.source->bytes_in_memory() == 0 ||
      text_size_error(request.original->size()))
    return {};
  return read_range(*request.original, {0, request.original->size()});
}

}  // namespace graphlens::proto
