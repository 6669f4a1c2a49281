#include "core/text/excerpt.h"

#include <algorithm>

#include "core/text/line.h"

namespace graphlens {
namespace {

constexpr std::size_t longest_excerpt = 240;
/// What is kept on each side of an underlined part that is itself too long.
constexpr std::size_t least_margin = 30;
constexpr std::string_view ellipsis = "...";

std::size_t start_of_character(std::string_view text, std::size_t offset) {
  while (offset < text.size() && (static_cast<unsigned char>(text[offset]) & 0xc0U) == 0x80) --offset;
  return offset;
}

Excerpt cut_around(std::string_view text, std::size_t begin, std::size_t end) {
  const std::size_t spare = longest_excerpt - std::min(end - begin, longest_excerpt - (2 * least_margin));
  const std::size_t wanted = std::min(begin - std::min(begin, spare / 2), text.size() - longest_excerpt);
  const std::size_t first = start_of_character(text, wanted);
  const std::size_t last = start_of_character(text, wanted + longest_excerpt);

  Excerpt cut;
  if (first > 0) cut.text = ellipsis;
  cut.begin = cut.text.size() + begin - first;
  cut.end = cut.text.size() + std::min(end, last) - first;
  cut.text += text.substr(first, last - first);
  if (last < text.size()) cut.text += ellipsis;
  return cut;
}

std::optional<TextRange> known(const TextRange& range) {
  return range.begin.line != 0 ? std::optional(range) : std::nullopt;
}

std::optional<TextRange> known(const std::vector<TextRange>& ranges, std::size_t position) {
  return position < ranges.size() ? known(ranges[position]) : std::nullopt;
}

std::optional<TextRange> range_of_part(const NodeRanges& ranges, const Anchor& anchor) {
  switch (anchor.part) {
    case Part::op: return known(ranges.op);
    case Part::input: return known(ranges.inputs, anchor.slot);
    case Part::output: return known(ranges.outputs, anchor.slot);
    case Part::attribute: return known(ranges.attributes, anchor.slot);
    case Part::control_input: return known(ranges.control_inputs, anchor.slot);
    default: return std::nullopt;
  }
}

}  // namespace

Excerpt excerpt(const Analysis& analysis, const Anchor& anchor) {
  MarkedLine line = mark_line(analysis, line_of(analysis.index(), anchor), anchor.slot);
  const Mark mark = line.mark_of(anchor);
  if (line.text.size() > longest_excerpt) return cut_around(line.text, mark.begin, mark.end);
  return {std::move(line.text), mark.begin, mark.end};
}

std::optional<TextRange> source_range(const Index& index, const Anchor& anchor) {
  const SourceMap* map = index.model().source_map.get();
  if (map == nullptr) return std::nullopt;
  const Line line = line_of(index, anchor);
  if (line.graph.index() >= map->graphs.size()) return std::nullopt;

  const GraphRanges& graph = map->graphs[line.graph.index()];
  if (line.kind == LineKind::input) return known(graph.inputs, line.position);
  if (line.kind == LineKind::output) return known(graph.outputs, line.position);
  if (line.kind == LineKind::weight) return known(graph.initializers, line.position);
  if (line.kind != LineKind::node || line.position >= graph.nodes.size()) return std::nullopt;
  const NodeRanges& node = graph.nodes[line.position];
  const auto part = range_of_part(node, anchor);
  return part ? part : known(node.whole);
}

}  // namespace graphlens
