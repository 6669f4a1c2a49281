#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include "core/ir/source_map.h"

namespace graphlens::proto {

/// Turns the places that protobuf reports into ours.
class LineTable {
 public:
  explicit LineTable(std::string_view text);

  [[nodiscard]] TextPosition position_of(std::size_t offset) const;
  /// Both count from 0, and a tab goes to the next multiple of eight. A negative line is nowhere.
  [[nodiscard]] TextPosition position_of_display_column(int line, int column) const;

 private:
  /// A place from which protobuf counts otherwise than we do: after a tab, or a "\r" that ends a line.
  struct Stop {
    TextPosition displayed;
    TextPosition actual;
  };

  std::vector<std::size_t> line_starts_{0};
  std::vector<Stop> stops_{{{1, 1}, {1, 1}}};
};

}  // namespace graphlens::proto
