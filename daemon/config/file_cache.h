#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>

#include "core/io/file.h"

namespace graphlens {

/// The text of a small file, as it was at one moment.
struct FileText {
  std::string text;
  FileStamp stamp;
  /// Whether the file was old enough then that any later save must change its stamp.
  bool is_settled = false;
};

/// Throws `ConfigError`.
FileText read_small_file(const std::string& path);

/// What `parse` makes of files, kept at one address for as long as a file's text stays the same. Thread-safe.
template <class Parsed>
class FileCache {
 public:
  using Parser = Parsed (*)(std::string_view text, const std::string& path);

  explicit FileCache(Parser parse) : parse_(parse) {}

  /// `stamp` is the file's present one. Throws `ConfigError`.
  std::shared_ptr<const Parsed> get(const std::string& path, const FileStamp& stamp) {
    const std::scoped_lock lock(mutex_);
    if (slots_.size() >= most_files && !slots_.contains(path)) slots_.clear();
    Slot& slot = slots_[path];
    if (slot.file.is_settled && slot.file.stamp == stamp) return slot.parsed;

    FileText file = read_small_file(path);
    if (!slot.parsed || file.text != slot.file.text) {
      slot.parsed = std::make_shared<const Parsed>(parse_(file.text, path));
    }
    slot.file = std::move(file);
    return slot.parsed;
  }

 private:
  static constexpr std::size_t most_files = 256;

  struct Slot {
    FileText file;
    std::shared_ptr<const Parsed> parsed;
  };

  Parser parse_;
  std::mutex mutex_;
  std::map<std::string, Slot> slots_;
};

}  // namespace graphlens
