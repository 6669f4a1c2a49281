#include "os/watcher.h"

#include <fcntl.h>
#include <linux/magic.h>
#include <sys/eventfd.h>
#include <sys/inotify.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/statfs.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <filesystem>
#include <set>

#include "os/file.h"
#include "os/socket.h"

namespace graphlens {
namespace {

namespace fs = std::filesystem;

constexpr std::uint32_t name_events = IN_CREATE | IN_DELETE | IN_MOVED_FROM | IN_MOVED_TO;
constexpr std::uint32_t content_events = IN_MODIFY | IN_CLOSE_WRITE | IN_ATTRIB;

/// On any other file system, another machine may write without inotify hearing of it.
bool is_local(const fs::path& folder) {
  constexpr std::uint32_t zfs_magic = 0x2fc12fc1;
  constexpr std::array<std::uint32_t, 8> local{
      EXT4_SUPER_MAGIC,      XFS_SUPER_MAGIC, BTRFS_SUPER_MAGIC, F2FS_SUPER_MAGIC,
      OVERLAYFS_SUPER_MAGIC, TMPFS_MAGIC,     RAMFS_MAGIC,       zfs_magic};
  struct statfs system{};
  return ::statfs(folder.c_str(), &system) == 0 &&
         std::ranges::contains(local, static_cast<std::uint32_t>(system.f_type));
}

FileEvent event_for(std::uint32_t mask) {
  if ((mask & (IN_CLOSE_WRITE | IN_MOVED_TO)) != 0) return FileEvent::saved;
  return (mask & IN_MODIFY) != 0 ? FileEvent::writing : FileEvent::stirred;
}

/// Opening a device can have effects, and opening a pipe releases its writer.
Descriptor open_if_regular(const std::string& path) {
  std::error_code error;
  return fs::is_regular_file(path, error) ? open_to_read(path) : Descriptor();
}

}  // namespace

/// Resolves paths as the kernel does. Each name is watched before it is looked up, so no change falls
/// between.
class Watcher::Walk {
 public:
  Walk(Watcher& watcher, FileListener& listener) : watcher_(&watcher), listener_(&listener) {}

  void follow(const fs::path& path, bool is_model) {
    constexpr int most_links = 40;
    fs::path folder = "/";
    std::vector<fs::path> names;
    push_names(names, path);
    for (int links = 0; !names.empty() && links < most_links;) {
      const fs::path name = std::move(names.back());
      names.pop_back();
      const bool is_last = names.empty();
      const fs::path entry = folder / name;
      if (name == "..") {
        folder = folder.parent_path();
      } else if (!is_last && passed_folders_.contains(entry)) {
        folder = entry;
      } else {
        add(folder, name, is_last ? name_events | content_events : name_events, is_model && is_last);
        struct stat status{};
        if (::lstat(entry.c_str(), &status) != 0) return;
        if (S_ISLNK(status.st_mode)) {
          ++links;
          std::error_code error;
          const fs::path target = fs::read_symlink(entry, error);
          if (target.is_absolute()) folder = "/";
          push_names(names, target);
        } else if (is_last) {
          arrive(entry, status, is_model);
        } else {
          folder = *passed_folders_.insert(entry).first;
        }
      }
    }
  }

  [[nodiscard]] bool is_complete() const { return is_complete_; }
  std::vector<Interests::iterator> take_interests() { return std::move(interests_); }

 private:
  static void push_names(std::vector<fs::path>& names, const fs::path& path) {
    const auto first = static_cast<std::ptrdiff_t>(names.size());
    for (const fs::path& name : path.relative_path()) {
      if (!name.empty() && name != ".") names.push_back(name);
    }
    std::reverse(names.begin() + first, names.end());
  }

  void arrive(const fs::path& file, const struct stat& status, bool is_model) {
    if (!is_local(file)) is_complete_ = false;
    // A file with a second hard link, or one that is mounted here, is also written under another name.
    struct stat folder{};
    if (status.st_nlink > 1 ||
        (::stat(file.parent_path().c_str(), &folder) == 0 && folder.st_dev != status.st_dev))
      add(file, {}, content_events, is_model);
  }

  void add(const fs::path& watched, const fs::path& name, std::uint32_t mask, bool is_model) {
    const std::scoped_lock lock(watcher_->mutex_);
    const int watch =
        ::inotify_add_watch(watcher_->inotify_.get(), watched.c_str(), mask | IN_MASK_ADD | IN_EXCL_UNLINK);
    if (watch < 0) {
      // A folder on the way that we may pass but not list, as /home often is, is left to `stat`.
      if (errno != EACCES || (mask & content_events) != 0) is_complete_ = false;
      return;
    }
    interests_.push_back(watcher_->interests_.emplace(Place(watch, name),
                                                      Interest{.listener = listener_, .is_model = is_model}));
  }

  Watcher* watcher_;
  FileListener* listener_;
  std::set<fs::path> passed_folders_;
  std::vector<Interests::iterator> interests_;
  bool is_complete_ = true;
};

Watcher::Watcher(bool is_enabled)
    : inotify_(is_enabled ? ::inotify_init1(IN_NONBLOCK | IN_CLOEXEC) : -1),
      wakeup_(::eventfd(0, EFD_CLOEXEC)) {
  if (inotify_) thread_ = std::jthread([this](const std::stop_token& stop) { run(stop); });
}

bool Watcher::watch(FileListener& listener, const std::string& model,
                    std::span<const std::string> external_files) {
  if (!inotify_) return false;
  Walk walk(*this, listener);
  walk.follow(model, /*is_model=*/true);
  for (const std::string& path : external_files) walk.follow(path, /*is_model=*/false);

  const std::scoped_lock lock(mutex_);
  release(std::exchange(by_listener_[&listener], walk.take_interests()));
  return walk.is_complete();
}

void Watcher::forget(FileListener& listener) {
  const std::scoped_lock lock(mutex_);
  if (const auto entry = by_listener_.extract(&listener)) release(entry.mapped());
}

void Watcher::release(const std::vector<Interests::iterator>& interests) {
  for (const auto& interest : interests) {
    const int watch = interest->first.first;
    interests_.erase(interest);
    const auto other = interests_.lower_bound({watch, ""});
    if (other == interests_.end() || other->first.first != watch) ::inotify_rm_watch(inotify_.get(), watch);
  }
}

void Watcher::drain() {
  if (!inotify_) return;
  const std::scoped_lock lock(mutex_);
  // Only what is queued now, since a busy folder would otherwise keep us here.
  int queued = 0;
  if (::ioctl(inotify_.get(), FIONREAD, &queued) != 0 || queued == 0) return;
  std::string buffer(static_cast<std::size_t>(queued), '\0');
  for (std::string_view rest = read_some(inotify_.get(), buffer); !rest.empty();) {
    inotify_event event{};
    std::memcpy(&event, rest.data(), sizeof event);
    const std::string_view name = rest.substr(sizeof event, event.len);
    report({event.wd, std::string(name.substr(0, name.find('\0')))}, event.mask);
    rest.remove_prefix(sizeof event + event.len);
  }
}

void Watcher::report(const Place& place, std::uint32_t mask) {
  auto [first, last] = interests_.equal_range(place);
  if ((mask & IN_Q_OVERFLOW) != 0) {
    first = interests_.begin();
    last = interests_.end();
  } else if ((mask & (IN_IGNORED | IN_UNMOUNT)) != 0) {
    last = interests_.lower_bound({place.first + 1, ""});
  }
  for (; first != last; ++first) {
    first->second.listener->on_file_event(first->second.is_model ? event_for(mask) : FileEvent::stirred);
  }
}

void Watcher::run(const std::stop_token& stop) {
  const std::stop_callback wake(stop, [this] { ::eventfd_write(wakeup_.get(), 1); });
  while (!stop.stop_requested()) {
    await_input(inotify_.get(), /*wants_room=*/false, wakeup_.get(), -1);
    drain();
  }
}

std::optional<bool> is_open_for_writing(const std::string& path) {
  const Descriptor file = open_if_regular(path);
  if (!file) return false;
  // A read lease is refused exactly while there is a writer. Closing the file gives it back.
  if (::fcntl(file.get(), F_SETLEASE, F_RDLCK) == 0) return false;
  // Network file systems refuse it for reasons of their own.
  return errno == EAGAIN && is_local(path) ? std::optional(true) : std::nullopt;
}

void revalidate(const std::string& path) { open_if_regular(path); }

}  // namespace graphlens
