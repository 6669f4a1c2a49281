#pragma once

#include <exception>
#include <functional>
#include <stop_token>

namespace graphlens {

/// Unwinds work whose result nobody waits for any more.
class Cancelled : public std::exception {
 public:
  [[nodiscard]] const char* what() const noexcept override { return "cancelled"; }
};

/// How long work is stopped and followed from outside.
struct Task {
  std::stop_token stop;
  /// Told what share of the work is done, from 0 to 1. May be empty.
  std::function<void(double)> progress;

  void throw_if_cancelled() const {
    if (stop.stop_requested()) throw Cancelled();
  }

  void checkpoint(double share_done) const {
    throw_if_cancelled();
    if (progress) progress(share_done);
  }
};

}  // namespace graphlens
