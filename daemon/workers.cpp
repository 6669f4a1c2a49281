#include "daemon/workers.h"

#include <algorithm>
#include <string>
#include <utility>

#include "daemon/crash_record.h"
#include "daemon/log.h"
#include "daemon/memory.h"
#include "os/process.h"

namespace graphlens {
namespace {

constexpr std::size_t most_threads = 128;
/// More than one client needs. Those that a crowd brings beyond these end once they have nothing to do.
constexpr std::size_t lasting_threads = 12;
constexpr std::chrono::seconds spare_thread_patience(5);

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
    if (threads_.size() == lasting_threads + 1) allow_huge_pages(false);
  } catch (const std::exception&) {
    // Where the system grants no more threads, the job waits for one that we have.
    if (threads_.empty()) throw;
  }
}

void Workers::work(const std::stop_token& stop) {
  const FaultWitness witness;
  std::unique_lock lock(mutex_);
  const auto has_work = [&] { return !jobs_.empty(); };
  while (!stop.stop_requested()) {
    if (threads_.size() <= lasting_threads) {
      has_job_.wait(lock, stop, has_work);
    } else if (!has_job_.wait_for(lock, stop, spare_thread_patience, has_work) && !stop.stop_requested() &&
               threads_.size() > lasting_threads) {
      const auto self = std::ranges::find(threads_, std::this_thread::get_id(), &std::jthread::get_id);
      self->detach();
      threads_.erase(self);
      if (threads_.size() == lasting_threads) allow_huge_pages(true);
      lock.unlock();
      release_free_memory();
      return;
    }
    if (jobs_.empty()) continue;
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
