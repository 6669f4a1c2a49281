#include "daemon/workers.h"

#include <string>
#include <utility>

#include "daemon/log.h"

namespace graphlens {
namespace {

constexpr std::size_t most_threads = 128;

/// By value, so that what the job holds is freed before the lock is taken again.
void run_job(Workers::Job job) {
  try {
    job();
  } catch (const std::exception& error) {
    log_error(std::string("a background job failed: ") + error.what());
  }
}

}  // namespace

Workers::Workers() : timekeeper_([this](const std::stop_token& stop) { keep_time(stop); }) {}

void Workers::post(Job job) {
  {
    const std::scoped_lock lock(mutex_);
    enqueue(std::move(job));
  }
  has_job_.notify_one();
}

void Workers::post_after(Clock::duration delay, Job job) {
  const std::scoped_lock lock(mutex_);
  timers_.emplace(Clock::now() + delay, std::move(job));
  has_timer_.notify_one();
}

void Workers::wind_down(Clock::duration patience) {
  stopping_.request_stop();
  std::unique_lock lock(mutex_);
  is_idle_.wait_for(lock, patience, [&] { return running_ == 0; });
}

void Workers::enqueue(Job job) {
  jobs_.push_back(std::move(job));
  if (running_ + jobs_.size() <= threads_.size() || threads_.size() == most_threads) return;
  try {
    threads_.emplace_back([this](const std::stop_token& stop) { work(stop); });
  } catch (const std::system_error&) {
    // Where the system grants no more threads, the job waits for one that we have.
    if (threads_.empty()) throw;
  }
}

void Workers::work(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  while (has_job_.wait(lock, stop, [&] { return !jobs_.empty(); })) {
    Job job = std::move(jobs_.front());
    jobs_.pop_front();
    ++running_;
    lock.unlock();
    run_job(std::move(job));
    lock.lock();
    if (--running_ == 0) is_idle_.notify_all();
  }
}

void Workers::keep_time(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  while (has_timer_.wait(lock, stop, [&] { return !timers_.empty(); }) && !stop.stop_requested()) {
    const Clock::time_point due = timers_.begin()->first;
    if (due > Clock::now()) {
      has_timer_.wait_until(lock, stop, due, [&] { return timers_.begin()->first < due; });
    } else {
      enqueue(std::move(timers_.extract(timers_.begin()).mapped()));
      has_job_.notify_one();
    }
  }
}

}  // namespace graphlens
