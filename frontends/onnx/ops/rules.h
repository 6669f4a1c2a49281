#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "core/ops/context.h"

/// Our own shape rules. Unlike libonnx's they do arithmetic on symbols, carry the contents of small tensors,
/// name the inputs at fault, and know what runtimes refuse.
namespace graphlens::onnx {

struct Rule {
  /// Ops of the default domain, parted by spaces.
  std::string_view ops;
  void (*infer)(OpContext&);
  /// Older forms of the ops are left to libonnx.
  std::int64_t since_version = 1;
};

// One list for each file of rules.
std::span<const Rule> elementwise_rules();
std::span<const Rule> generator_rules();
std::span<const Rule> reshaping_rules();
std::span<const Rule> slicing_rules();
std::span<const Rule> gathering_rules();
std::span<const Rule> resizing_rules();
std::span<const Rule> detection_rules();
std::span<const Rule> reduction_rules();
std::span<const Rule> matrix_rules();
std::span<const Rule> window_rules();
std::span<const Rule> normalization_rules();
std::span<const Rule> recurrent_rules();
std::span<const Rule> quantization_rules();
std::span<const Rule> signal_rules();
std::span<const Rule> container_rules();
std::span<const Rule> control_flow_rules();

/// Gives a schema from libonnx our rule, if we have one, and what else we know of the op.
void add_own_knowledge(OpSchema& schema);

}  // namespace graphlens::onnx
