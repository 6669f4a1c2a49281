#pragma once

#include <cstdint>
#include <unordered_map>

#include "core/index/index.h"

namespace graphlens::onnx::lite {

/// Whether a pass has given the node parameters for any port.
bool has_quant_params(const Node& node);

/// Where the converter finds a value's quantization parameters.
struct QuantSource {
  // Values of the main graph. Either may be missing.
  ValueId scale;
  ValueId zero_point;
  /// The producer, if it has `Y_scale` or `Y_zero_point` in their place.
  const Node* stated_by = nullptr;

  explicit operator bool() const { return scale || zero_point || stated_by != nullptr; }
};

class QuantSources {
 public:
  explicit QuantSources(const Index& index);

  [[nodiscard]] bool empty() const { return by_name_.empty(); }
  [[nodiscard]] QuantSource of(Name value) const;

 private:
  std::unordered_map<std::uint32_t, QuantSource> by_name_;
};

}  // namespace graphlens::onnx::lite
