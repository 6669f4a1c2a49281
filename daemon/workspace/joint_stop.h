#pragma once

#include <functional>
#include <stop_token>
#include <utility>

namespace graphlens {

/// A token that stops when either of two does.
class JointStop {
 public:
  JointStop(std::stop_token a, std::stop_token b)
      : a_(std::move(a), [this] { source_.request_stop(); }),
        b_(std::move(b), [this] { source_.request_stop(); }) {}

  [[nodiscard]] std::stop_token token() const { return source_.get_token(); }

 private:
  std::stop_source source_;
  std::stop_callback<std::function<void()>> a_;
  std::stop_callback<std::function<void()>> b_;
};

}  // namespace graphlens
