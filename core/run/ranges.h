#pragma once

#include <optional>
#include <string>

#include "core/index/ids.h"

namespace graphlens {

class Program;
struct InputOptions;

/// How large a model's floats get.
struct ValueRanges {
  /// The largest finite magnitude of each input and computed value; nothing if no run has given it.
  IdVector<ValueId, std::optional<double>> magnitudes;
  /// Why the model does not run; or empty.
  std::string failure;
};

/// Over runs that take each branch, each also on inputs that are like padded text.
ValueRanges measure_ranges(Program& program, const InputOptions& options);

}  // namespace graphlens
