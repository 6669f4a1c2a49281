#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/ir/source_map.h"

namespace graphlens {

struct NodeOutline {
  TextRange name;
  std::vector<TextRange> attribute_names;
};

/// A value's name where it is neither defined nor read.
struct NameReference {
  std::string value;
  TextRange name;
  /// Of a statement of the value's type: all of it.
  TextRange statement;
};

/// Where one more item of a list goes, and what must be written around it.
struct Insertion {
  TextPosition at;
  std::string_view before;
  std::string_view after;
};

/// Each list but `references` runs parallel to the graph's, as far as it is known.
struct GraphOutline {
  TextRange whole;
  TextRange name;
  std::vector<NodeOutline> nodes;
  // Whole entries, of which `GraphRanges` has the names.
  std::vector<TextRange> inputs;
  std::vector<TextRange> outputs;
  std::vector<TextRange> initializers;
  std::vector<TextRange> output_types;
  std::vector<NameReference> references;
  /// Of the main graph, for the model; and of a function's body.
  Insertion next_opset;
};

/// A source map with the places that only an editor needs.
struct Outline : SourceMap {
  TextRange header;
  /// Parallel to `graphs`.
  std::vector<GraphOutline> details;
};

}  // namespace graphlens
