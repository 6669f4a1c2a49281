#pragma once

#include <chrono>
#include <condition_variable>
#include <cstddef>
#include <deque>
#include <functional>
#include <map>
#include <mutex>
#include <stop_token>
#include <thread>
#include <vector>

namespace graphlens {

/// Threads for work that may block. There are as many as have been needed at once, so that requests that wait
/// for a slow model never hold up one for another.
class Workers {
 public:
  using Clock = std::chrono::steady_clock;
  using Job = std::move_only_function<void()>;

  Workers();

  void post(Job job);
  void post_after(Clock::duration delay, Job job);

  /// For jobs that nobody else would cancel.
  [[nodiscard]] std::stop_token stop_token() const { return stopping_.get_token(); }
  /// Stops that token, and gives running jobs this long to end.
  void wind_down(Clock::duration patience);

 private:
  void enqueue(Job job);
  void work(const std::stop_token& stop);
  void keep_time(const std::stop_token& stop);

  std::mutex mutex_;
  std::condition_variable_any has_job_;
  std::condition_variable_any has_timer_;
  std::condition_variable is_idle_;
  std::deque<Job> jobs_;
  std::multimap<Clock::time_point, Job> timers_;
  std::size_t running_ = 0;
  std::stop_source stopping_;
  std::vector<std::jthread> threads_;
  std::jthread timekeeper_;
};

}  // namespace graphlens
