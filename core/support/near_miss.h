#pragma once

#include <fmt/format.h>

#include <stdexcept>
#include <utility>

namespace graphlens {

/// Gives up on one match from deep within it. It must be thrown before the match has edited anything.
class NearMiss : public std::runtime_error {
 public:
  template <class... Args>
  explicit NearMiss(fmt::format_string<Args...> reason, Args&&... args)
      : std::runtime_error(fmt::format(reason, std::forward<Args>(args)...)) {}
};

}  // namespace graphlens
