#include "daemon/config/file_cache.h"

#include <fmt/format.h>

#include <chrono>

#include "core/config/config_error.h"

namespace graphlens {
namespace {

constexpr std::uint64_t largest_file = 1U << 20U;
/// Longer than the coarsest tick of a file system's clock.
constexpr std::chrono::seconds settling_time(3);
constexpr int most_attempts = 5;

FileText read_once(const std::string& path) {
  const auto now = std::chrono::system_clock::now().time_since_epoch();
  const FileStamp stamp = stamp_of(path).value_or(FileStamp());
  if (!stamp.is_regular) throw ConfigError(fmt::format("cannot read {}: it is not a regular file", path));
  if (stamp.size > largest_file)
    throw ConfigError(fmt::format("{}: the file is over the limit of 1 MiB", path));

  FileText file{.text = std::string(stamp.size, '\0'),
                .stamp = stamp,
                .is_settled = now - std::chrono::nanoseconds(stamp.changed_ns) > settling_time};
  const auto reader = file_source(path, stamp)->open();
  reader->read(0, file.text);
  reader->verify_unchanged();
  return file;
}

}  // namespace

FileText read_small_file(const std::string& path) {
  for (int attempt = 1;; ++attempt) {
    try {
      return read_once(path);
    } catch (const FileChanged& error) {
      if (attempt == most_attempts) throw ConfigError(error.what());
    } catch (const IoError& error) {
      throw ConfigError(error.what());
    }
  }
}

}  // namespace graphlens
