#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace graphlens {

/// Lines and columns count from 1; a column counts bytes. Line 0 means "nowhere".
struct TextPosition {
  std::uint32_t line = 0;
  std::uint32_t column = 0;

  auto operator<=>(const TextPosition&) const = default;
};

/// `end` is just past the last character.
struct TextRange {
  TextPosition begin;
  TextPosition end;

  bool operator==(const TextRange&) const = default;
};

struct NodeRanges {
  TextRange whole;
  TextRange op;
  /// Slot by slot, as far as they are known.
  std::vector<TextRange> inputs;
  std::vector<TextRange> outputs;
  std::vector<TextRange> attributes;
  std::vector<TextRange> control_inputs;
};

/// Each list runs parallel to the graph's, as far as it is known.
struct GraphRanges {
  std::vector<NodeRanges> nodes;
  std::vector<TextRange> inputs;
  std::vector<TextRange> outputs;
  std::vector<TextRange> initializers;
};

/// Where the parts of a model stand in its own text file.
struct SourceMap {
  /// In `GraphId` order: the main graph, then each function's body; each is followed at once by its
  /// subgraphs, depth first, in the order of nodes and attributes.
  std::vector<GraphRanges> graphs;
};

struct SyntaxError {
  std::string message;
  TextRange where;
};

}  // namespace graphlens
