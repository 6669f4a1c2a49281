#pragma once

#include <chrono>
#include <cstddef>
#include <string>

#include "clients/cli/terminal.h"

namespace graphlens::cli {

/// One line on a terminal, which appears only once the work has taken a while.
class ProgressBar {
 public:
  explicit ProgressBar(Terminal& terminal) : terminal_(&terminal) {}

  [[nodiscard]] bool is_enabled() const { return terminal_->is_interactive(); }
  /// The work that follows is the one at `position` among `count` like it.
  void begin_step(std::string label, std::size_t position = 0, std::size_t count = 1);
  /// What share of the step is done.
  void update(double share);
  void hide();

 private:
  Terminal* terminal_;
  std::chrono::steady_clock::time_point started_ = std::chrono::steady_clock::now();
  std::string label_;
  std::size_t position_ = 0;
  std::size_t count_ = 1;
  bool is_shown_ = false;
};

}  // namespace graphlens::cli
