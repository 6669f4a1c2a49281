#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/support/id.h"

// What is drawn, with all its texts but no positions.
namespace graphlens::view {

using BoxId = Id<struct BoxTag>;

enum class BoxKind : std::uint8_t {
  node,
  input,
  output,
  /// A value that is read, and that nothing produces.
  missing,
  /// A name scope, or a module that the exporter recorded.
  scope,
  /// Neighbours that are grouped only because there are too many.
  run,
  /// A subgraph, inside the node that owns it.
  graph,
};

/// What a comparison says of a box or an edge.
enum class Mark : std::uint8_t { none, added, removed, changed, renamed };

/// The family of an op, which gives it its colour.
enum class Category : std::uint8_t {
  other,
  layer,
  activation,
  normalization,
  pooling,
  math,
  shape,
  quantization,
  control
};

enum class LabelKind : std::uint8_t {
  constant,
  /// Its edge is left out, as the value has too many readers.
  shared,
  /// Its source is not in the picture.
  outside,
  /// What a node needs of an input's sizes.
  condition,
  /// One that the sizes that were asked for do not meet.
  broken,
  /// Stands for the labels that did not fit.
  more,
};

std::string_view name_of(BoxKind kind);
std::string_view name_of(Mark mark);
std::string_view name_of(Category category);
std::string_view name_of(LabelKind kind);

/// An input that is written into its reader, in place of an edge.
struct Label {
  LabelKind kind = LabelKind::constant;
  /// "W"; for all but a constant, the value's name.
  std::string key;
  /// "64×3×7×7", "[0, -1]"
  std::string text;
  /// The id of the box that the value comes from, or of the node behind a condition.
  std::string source;
};

/// Of a box and all that it holds.
struct Tally {
  std::size_t nodes = 0;
  std::size_t errors = 0;
  std::size_t warnings = 0;
  std::size_t added = 0;
  std::size_t removed = 0;
  std::size_t changed = 0;
  /// Calls of a function that has errors, or else warnings.
  std::size_t failing_calls = 0;
  std::size_t doubtful_calls = 0;

  Tally& operator+=(const Tally& other);
};

enum class Fold : std::uint8_t { none, folded, open };

struct Box {
  std::string id;
  BoxKind kind = BoxKind::node;
  /// It comes before its children.
  BoxId parent;
  Fold fold = Fold::none;
  /// A node's or a value's name, whole.
  std::string name;
  std::string title;
  std::string subtitle;
  Category category = Category::other;
  Mark mark = Mark::none;
  std::vector<Label> labels;
  Tally tally;
  /// How many edges leave it that are not drawn.
  std::size_t hidden_readers = 0;
  /// In a heat map: its share of the whole, and its amount in words.
  double heat = 0;
  std::string heat_text;
};

/// All that flows from one box to another. Either may be an open node, but no other open box.
struct Edge {
  BoxId from;
  BoxId to;
  /// The first value's name; empty for a control edge.
  std::string value;
  /// Its shape or its few elements, and how many more values there are.
  std::string label;
  Mark mark = Mark::none;
};

struct Picture {
  /// The path of the main graph, or of a function's body.
  std::string graph;
  IdVector<BoxId, Box> boxes;
  std::vector<Edge> edges;
  /// Where to look first, if anywhere: what was asked for, the first error, or the first change.
  BoxId focus;
  /// Whether something was left folded, or left out of a neighbourhood, to keep within the limit.
  bool is_cut_short = false;
  /// If an earlier save's place was kept: for the id of each of its boxes that is still there, the id now.
  std::optional<std::map<std::string, std::string>> followed;
};

}  // namespace graphlens::view
