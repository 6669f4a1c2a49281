#pragma once

#include <chrono>
#include <memory>
#include <string>

#include "core/run/runtime.h"
#include "core/support/task.h"

namespace graphlens {

struct RuntimeOptions {
  /// The path of a libonnxruntime.so; empty for the one that comes with us.
  std::string library;
  /// Empty for the CPU.
  std::string provider;
  /// For one run of a model.
  std::chrono::seconds time_limit{300};
};

/// onnxruntime, in a process of its own: if it crashes or hangs, only the request fails. Throws
/// `RuntimeLost`.
std::unique_ptr<Runtime> start_runtime(RuntimeOptions options, Task task);

}  // namespace graphlens
