#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "core/text/line.h"

namespace graphlens {

/// A model as numbered lines of text, and the map between places in that text and entities.
///
/// It stores no text: it is built in time linear in the number of graphs, and renders a line when asked.
/// Lines and columns count from 1, and a column counts bytes. The analysis must outlive it.
class TextView {
 public:
  explicit TextView(const Analysis& analysis);

  [[nodiscard]] std::uint32_t line_count() const { return line_count_; }
  /// As many of the `count` lines from `first` on as there are, each with its line break.
  [[nodiscard]] std::string page(std::uint32_t first, std::uint32_t count) const;
  /// Appends one line, indented, without its line break.
  void append(std::uint32_t number, std::string& text) const;

  /// `number` must be that of a line.
  [[nodiscard]] Line line_at(std::uint32_t number) const;
  [[nodiscard]] std::uint32_t number_of(Line line) const;
  /// The last line that folds under this one: the end of a graph, or of a node's subgraphs.
  [[nodiscard]] std::uint32_t last_under(Line line) const;
  [[nodiscard]] std::size_t indent_of(Line line) const;

  [[nodiscard]] TextRange range_of(const Anchor& anchor) const;

 private:
  struct GraphLines {
    std::uint32_t first = 0;
    /// Subgraphs included.
    std::uint32_t size = 0;
    std::uint32_t depth = 0;
    /// In the order of their lines.
    std::vector<GraphId> children;
  };

  [[nodiscard]] std::uint32_t end_of(GraphId graph) const;
  /// The line of the node at `position`, or of what follows the last node.
  [[nodiscard]] std::uint32_t number_of_node(GraphId graph, std::size_t position) const;
  [[nodiscard]] std::uint32_t position_of_owner(GraphId child) const;

  const Analysis* analysis_;
  IdVector<GraphId, GraphLines> layouts_;
  std::uint32_t line_count_ = 1;
};

}  // namespace graphlens
