#pragma once

#include <cstdint>
#include <limits>

#include "core/io/writer.h"

namespace graphlens::ge {

/// Writes a ge_proto text or an .air file, by the path's extension.
class ModelWriter final : public Writer {
 public:
  /// The constants of an .air file that would be larger go to `air_weight/`. The default is all that protobuf
  /// reads.
  explicit ModelWriter(std::uint64_t largest_file = std::numeric_limits<std::int32_t>::max())
      : largest_file_(largest_file) {}

  [[nodiscard]] WriteResult write(const Model& model, const WriteRequest& request) const override;

 private:
  std::uint64_t largest_file_;
};

}  // namespace graphlens::ge
