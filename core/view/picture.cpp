#include "core/view/picture.h"

#include <array>

namespace graphlens::view {

std::string_view name_of(BoxKind kind) {
  constexpr std::array names{"node", "input", "output", "missing", "scope", "run", "graph"};
  return names.at(static_cast<std::size_t>(kind));
}

std::string_view name_of(Mark mark) {
  constexpr std::array names{"", "added", "removed", "changed", "renamed"};
  return names.at(static_cast<std::size_t>(mark));
}

std::string_view name_of(Category category) {
  constexpr std::array names{"other", "layer", "activation",   "normalization", "pooling",
                             "math",  "shape", "quantization", "control"};
  return names.at(static_cast<std::size_t>(category));
}

std::string_view name_of(LabelKind kind) {
  constexpr std::array names{"constant", "shared", "outside", "condition", "broken", "more"};
  return names.at(static_cast<std::size_t>(kind));
}

Tally& Tally::operator+=(const Tally& other) {
  nodes += other.nodes;
  errors += other.errors;
  warnings += other.warnings;
  added += other.added;
  removed += other.removed;
  changed += other.changed;
  failing_calls += other.failing_calls;
  doubtful_calls += other.doubtful_calls;
  return *this;
}

}  // namespace graphlens::view
