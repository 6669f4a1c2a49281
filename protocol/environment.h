#pragma once

#include <cstdlib>
#include <string_view>

namespace graphlens {

/// Empty if the variable is not set.
inline std::string_view environment(const char* name) {
  const char* value = std::getenv(name);  // NOLINT(concurrency-mt-unsafe): we never change the environment.
  return value == nullptr ? "" : value;
}

}  // namespace graphlens
