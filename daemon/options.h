#pragma once

#include <chrono>
#include <cstddef>
#include <string>
#include <vector>

namespace graphlens {

struct DaemonOptions {
  std::string socket;
  /// Of a daemon that a client started. One that was started by hand is as the user wants it, and has none.
  std::vector<long> inherited_allowances;
  std::size_t memory_budget = 0;
  /// How long it lives on without a client.
  std::chrono::milliseconds idle_time{};
  /// Whether to do without the system's notice of changes to files.
  bool polls_files = false;

  /// Throws an exception that names the variable, if one is malformed.
  static DaemonOptions from_environment(const std::string& inherited_socket);
};

}  // namespace graphlens
