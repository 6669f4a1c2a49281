#pragma once

#include <cstddef>

#include "core/diff/diff.h"
#include "core/diff/hunks.h"
#include "core/diff/matching.h"

namespace graphlens::diff {

/// What differs under one matching.
struct Comparison {
  /// Without its text, and without the count of moves.
  ModelDiff diff;
  Alignment alignment;
  /// Whether a graph's nodes went from unsorted to sorted, or back.
  bool order_matters = false;
  /// Whether a name now stands for the output of another node, or for other data.
  bool has_reused_name = false;

  /// The number of differences.
  [[nodiscard]] std::size_t cost() const {
    return diff.added.size() + diff.removed.size() + diff.changed.size() + diff.others.size();
  }
  [[nodiscard]] std::size_t renamings() const {
    return diff.cosmetics.renamed_nodes + diff.cosmetics.renamed_values;
  }
};

Comparison compare(const Sides& sides, const Matching& matching, const TextView& old_view,
                   const TextView& new_view);

}  // namespace graphlens::diff
