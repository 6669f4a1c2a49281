#pragma once

#include <cstdint>
#include <map>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include "os/descriptor.h"

namespace graphlens {

enum class FileEvent : std::uint8_t {
  /// The model's file is being written, and may be incomplete.
  writing,
  /// Its writer has closed it, or another file has been renamed over it.
  saved,
  /// Anything else that may matter: to its external data, or to a link or folder on the way to either.
  stirred,
};

class FileListener {
 public:
  virtual ~FileListener() = default;
  /// Called with the watcher locked.
  virtual void on_file_event(FileEvent event) = 0;
};

/// Watches names in folders, not files, since savers replace files: every name on the way from the root to a
/// file, through any links. Thread-safe.
class Watcher {
 public:
  /// One that is not enabled watches nothing, and says so.
  explicit Watcher(bool is_enabled);

  /// Replaces what the listener watches. Call it again after an event, since the way to a file may have
  /// changed. False if some changes may go unreported, as on a network disk.
  bool watch(FileListener& listener, const std::string& model, std::span<const std::string> external_files);
  void forget(FileListener& listener);

  /// Returns once every change made before the call has been reported.
  void drain();

 private:
  /// A watched folder and a name in it, or a watched file and no name.
  using Place = std::pair<int, std::string>;
  struct Interest {
    FileListener* listener;
    bool is_model;
  };
  using Interests = std::multimap<Place, Interest>;
  class Walk;

  void release(const std::vector<Interests::iterator>& interests);
  void report(const Place& place, std::uint32_t mask);
  void run(const std::stop_token& stop);

  Descriptor inotify_;
  Descriptor wakeup_;
  std::mutex mutex_;
  Interests interests_;
  std::map<FileListener*, std::vector<Interests::iterator>> by_listener_;
  std::jthread thread_;
};

/// Whether a process on this machine has the file open for writing. Nothing if the system will not say.
std::optional<bool> is_open_for_writing(const std::string& path);

/// Makes a network file system fetch the file's status anew, and not answer `stat` from its cache.
void revalidate(const std::string& path);

}  // namespace graphlens
