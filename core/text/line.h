#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/analysis/analysis.h"

namespace graphlens {

/// In the order in which a graph's lines come.
enum class LineKind : std::uint8_t { model, graph, input, weight, node, output };

/// What one line of the text view shows.
struct Line {
  LineKind kind = LineKind::model;
  GraphId graph;
  /// In the graph's list of that kind.
  std::uint32_t position = 0;

  bool operator==(const Line&) const = default;
};

Line line_of(const Index& index, NodeId node);
/// The graph's own line if the anchor names an input, output or weight that the graph lacks.
Line line_of(const Index& index, const Anchor& anchor);

/// The bytes of a line that stand for one entity.
struct Mark {
  Anchor at;
  std::size_t begin = 0;
  std::size_t end = 0;
};

struct MarkedLine {
  std::string text;
  /// From left to right, without overlap. The mark of `Part::node` is the node's name.
  std::vector<Mark> marks;

  /// The anchor's own mark, or else the whole line.
  [[nodiscard]] Mark mark_of(const Anchor& anchor) const;
};

/// Appends the line, with neither indentation nor line break.
void append_line(const Analysis& analysis, Line line, std::string& text);

/// With a `focus`, a node's long lists keep only the items near that slot.
MarkedLine mark_line(const Analysis& analysis, Line line, std::optional<std::uint32_t> focus = std::nullopt);

/// What the line of a graph's output shows: the inferred type, or the stated one if nothing produces it.
Type output_type(const Analysis& analysis, GraphId graph, std::size_t position);

}  // namespace graphlens
