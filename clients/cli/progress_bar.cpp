#include "clients/cli/progress_bar.h"

#include <algorithm>
#include <utility>

namespace graphlens::cli {
namespace {

constexpr std::chrono::milliseconds patience{250};
constexpr std::size_t bar_width = 24;
constexpr std::string_view erase_line = "\r\x1b[K";
// A line that wrapped could not be erased.
constexpr std::string_view wrapping_off = "\x1b[?7l";
constexpr std::string_view wrapping_on = "\x1b[?7h";

}  // namespace

void ProgressBar::begin_step(std::string label, std::size_t position, std::size_t count) {
  label_ = std::move(label);
  position_ = position;
  count_ = count;
  update(0);
}

void ProgressBar::update(double share) {
  if (!is_enabled() || std::chrono::steady_clock::now() - started_ < patience) return;
  const double done =
      (static_cast<double>(position_) + std::clamp(share, 0.0, 1.0)) / static_cast<double>(count_);
  std::string bar(static_cast<std::size_t>(done * bar_width), '=');
  bar.resize(bar_width, ' ');

  terminal_->verbatim(erase_line);
  terminal_->verbatim(wrapping_off);
  terminal_->write("[" + bar + "] ", Style::accent)
      .write(std::to_string(static_cast<int>(done * 100)) + "% ");
  if (count_ > 1) terminal_->write(std::to_string(position_ + 1) + "/" + std::to_string(count_) + " ");
  terminal_->write(label_, Style::dim).verbatim(wrapping_on);
  terminal_->flush();
  is_shown_ = true;
}

void ProgressBar::hide() {
  if (!std::exchange(is_shown_, false)) return;
  terminal_->verbatim(erase_line);
  terminal_->flush();
}

}  // namespace graphlens::cli
