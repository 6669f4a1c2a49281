#pragma once

#include <chrono>
#include <cstddef>
#include <string>

namespace graphlens {

struct DaemonOptions {
  std::string socket;
  std::size_t memory_budget = 0;
  /// How long it lives on without a client.
  std::chrono::milliseconds idle_time{};
  /// Whether to do without the system's notice of changes to files.
  bool polls_files = false;

  /// Throws an exception that names the variable, if one is malformed.
  static DaemonOptions from_environment();
};

}  // namespace graphlens
