#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <vector>

#include "frontends/onnx/passes/batch/rows.h"

namespace graphlens::onnx::passes {

/// An axis along which an op treats each position alike, and apart from the others. A batch may lie there.
struct Lane {
  /// By slot: the input's axis, which is negative if broadcasting adds it. Each position reads all of an
  /// input that is not listed.
  std::map<std::size_t, std::int64_t> inputs;
  /// The axis of each output; the last also stands for those that follow.
  std::vector<std::size_t> outputs;
  /// Whether an input may have size 1 where the others have more.
  bool broadcasts = false;

  [[nodiscard]] std::size_t output_axis(std::size_t slot) const {
    return outputs[std::min(slot, outputs.size() - 1)];
  }
};

/// Throws `NearMiss` for an op of which that is not known.
std::vector<Lane> lanes_of(const Traced& traced, const Op& op);

/// Whether the op only gives its first input another shape.
bool only_reshapes(const Op& op);

}  // namespace graphlens::onnx::passes
