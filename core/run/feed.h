#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "core/ir/dtype.h"

namespace graphlens {

/// The data for one input of a model.
struct Feed {
  std::string name;
  DType dtype = DType::unknown;
  std::vector<std::int64_t> dims;
  /// Raw, row-major; or else `strings`.
  std::string bytes;
  std::vector<std::string> strings;
};

}  // namespace graphlens
