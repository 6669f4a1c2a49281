#pragma once

#include <cstddef>
#include <optional>

#include "core/analysis/analysis.h"
#include "core/ops/context.h"

namespace graphlens {

/// Follows a dtype, a size or an element back to where it entered the model.
///
/// No rule has to say how it passes sizes on. At each node, every input size that equals the one followed is
/// hidden, then shown again one at a time: the one that brings the output's size back is its source.
class Provenance {
 public:
  explicit Provenance(const Analysis& analysis) : analysis_(analysis), index_(analysis.index()) {}

  std::optional<Note> explain(NodeId node, Blame blame);

 private:
  /// One axis of a value's shape, or one element of its contents.
  struct Spot {
    ValueId value;
    bool is_element = false;
    std::size_t position = 0;
  };

  Note explain_dtype(ValueId value);
  Note explain_size(Spot spot);
  [[nodiscard]] ValueId source_of_dtype(ValueId value) const;
  [[nodiscard]] std::optional<Spot> source_of_size(Spot spot, const Dim& size) const;
  [[nodiscard]] Note note_at(ValueId origin, std::string_view what, bool is_origin) const;
  bool take_step();

  const Analysis& analysis_;
  const Index& index_;
  /// Shared by all the faults of a model: each step runs rules, and a chain can be 100,000 nodes long.
  std::size_t steps_left_ = 20'000;
  std::size_t steps_left_in_trace_ = 0;
};

}  // namespace graphlens
