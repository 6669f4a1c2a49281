#pragma once

#include <stdexcept>

namespace graphlens {

/// A configuration or a target cannot be used. The message starts with "FILE:LINE: " where a file is at
/// fault.
class ConfigError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace graphlens
