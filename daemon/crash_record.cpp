#include "daemon/crash_record.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstdint>
#include <exception>
#include <mutex>
#include <utility>

#include "core/io/file.h"
#include "core/support/hash.h"
#include "daemon/log.h"
#include "protocol/descriptor.h"
#include "protocol/error.h"

namespace graphlens {
namespace {

/// One may be chance, or the user's `kill -9`.
constexpr std::uint8_t most_endings = 2;
constexpr std::size_t most_inherited_slots = 256;
/// Stands for whatever a worker does outside noted work.
constexpr std::size_t other_work = 0;

/// One piece of work, as it lies in the file.
struct WorkSlot {
  /// Of the build, the activity, the path and the file's stamp.
  std::uint64_t key = 0;
  /// How many threads are at it.
  std::uint16_t threads = 0;
  /// How many daemons have ended in it.
  std::uint8_t endings = 0;
  /// Set by the signal's handler, in the file alone.
  std::uint8_t has_faulted = 0;
  std::array<char, 500> title{};

  [[nodiscard]] bool is_free() const { return threads == 0 && endings == 0; }
};

constexpr off_t offset_of_slot(std::size_t slot) { return static_cast<off_t>(slot * sizeof(WorkSlot)); }

// What the handler needs, and so plain.
int record_descriptor = -1;
thread_local std::optional<std::size_t> slot_of_thread;

void on_fault(int signal) {
  if (slot_of_thread) {
    constexpr std::uint8_t yes = 1;
    constexpr off_t field = offsetof(WorkSlot, has_faulted);
    std::ignore = ::pwrite(record_descriptor, &yes, sizeof yes, offset_of_slot(*slot_of_thread) + field);
  }
  // The default action is back by now, and ends the process.
  std::ignore = std::raise(signal);
}

void handle_faults() {
  struct sigaction action{};
  action.sa_handler = on_fault;
  action.sa_flags = static_cast<int>(SA_ONSTACK | SA_RESETHAND);
  for (const int signal : {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT}) {
    // A sanitizer's handler has more to say.
    struct sigaction present{};
    if (::sigaction(signal, nullptr, &present) == 0 && present.sa_handler == SIG_DFL)
      ::sigaction(signal, &action, nullptr);
  }
}

/// The work that daemons have ended in, the last one's end counted.
std::vector<WorkSlot> inherit_slots(const std::string& path) {
  const Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK));
  std::vector<WorkSlot> slots;
  for (WorkSlot slot; slots.size() < 4 * most_inherited_slots &&
                      std::cmp_equal(::read(file.get(), &slot, sizeof slot), sizeof slot);) {
    slots.push_back(slot);
  }

  const bool has_culprit = std::ranges::any_of(slots, &WorkSlot::has_faulted);
  for (WorkSlot& slot : slots) {
    slot.title.back() = '\0';
    if (slot.threads > 0 && (slot.has_faulted != 0 || !has_culprit)) {
      ++slot.endings;
      log_error(fmt::format("the daemon before this one {} while {}", has_culprit ? "crashed" : "ended",
                            slot.title.data()));
    }
    slot.threads = 0;
    slot.has_faulted = 0;
  }
  std::erase_if(slots, [](const WorkSlot& slot) { return slot.is_free(); });
  if (slots.size() > most_inherited_slots) slots.erase(slots.begin(), slots.end() - most_inherited_slots);
  return slots;
}

class CrashRecord {
 public:
  void open(const std::string& path, std::string_view build) {
    const std::scoped_lock lock(mutex_);
    path_ = path;
    build_ = hash_bytes(build);
    slots_.append_range(inherit_slots(path));
    // A new file, since a daemon that is winding down may still write to the old one.
    ::unlink(path.c_str());
    record_descriptor = ::open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
    for (std::size_t slot = 0; slot < slots_.size(); ++slot) write(slot, sizeof(WorkSlot));
  }

  void remove() {
    const std::scoped_lock lock(mutex_);
    ::unlink(std::exchange(path_, {}).c_str());
  }

  std::size_t begin(const std::string& title, const FileStamp& stamp) {
    const std::scoped_lock lock(mutex_);
    std::uint64_t key = hash_mix(build_, hash_bytes(title));
    for (const std::uint64_t part : {stamp.inode, stamp.size, static_cast<std::uint64_t>(stamp.changed_ns)})
      key = hash_mix(key, part);

    const std::size_t position = slot_for(key);
    WorkSlot& slot = slots_[position];
    if (slot.endings >= most_endings) {
      throw RpcError(ErrorCode::internal_error,
                     fmt::format("the daemon crashed or was killed twice while {}; it tries again once the "
                                 "file has changed, or after 'graphlens daemon stop'",
                                 title));
    }
    slot.key = key;
    ++slot.threads;
    slot.title.at(title.copy(slot.title.data(), slot.title.size() - 1)) = '\0';
    write(position, sizeof(WorkSlot));
    return position;
  }

  void end(std::size_t position, bool has_succeeded) {
    const std::scoped_lock lock(mutex_);
    --slots_[position].threads;
    if (has_succeeded) slots_[position].endings = 0;
    write(position, offsetof(WorkSlot, has_faulted));
  }

 private:
  std::size_t slot_for(std::uint64_t key) {
    const auto first = slots_.begin() + other_work + 1;
    auto found = std::ranges::find(first, slots_.end(), key, &WorkSlot::key);
    if (found == slots_.end()) found = std::ranges::find_if(first, slots_.end(), &WorkSlot::is_free);
    if (found == slots_.end()) found = slots_.emplace(found);
    return static_cast<std::size_t>(found - slots_.begin());
  }

  void write(std::size_t position, std::size_t bytes) const {
    std::ignore = ::pwrite(record_descriptor, &slots_[position], bytes, offset_of_slot(position));
  }

  std::mutex mutex_;
  std::string path_;
  std::uint64_t build_ = 0;
  std::vector<WorkSlot> slots_ = std::vector<WorkSlot>(other_work + 1);
};

CrashRecord& crash_record() {
  static CrashRecord record;
  return record;
}

}  // namespace

void open_crash_record(const std::string& path, std::string_view build) {
  crash_record().open(path, build);
  handle_faults();
}

void remove_crash_record() { crash_record().remove(); }

FaultWitness::FaultWitness() {
  slot_of_thread = other_work;
  // A sanitizer gives each thread a stack of its own.
  if (stack_t present{}; ::sigaltstack(nullptr, &present) != 0 || present.ss_flags != SS_DISABLE) return;
  signal_stack_.resize(static_cast<std::size_t>(SIGSTKSZ));
  const stack_t stack{.ss_sp = signal_stack_.data(), .ss_size = signal_stack_.size()};
  ::sigaltstack(&stack, nullptr);
}

FaultWitness::~FaultWitness() {
  slot_of_thread.reset();
  const stack_t none{.ss_flags = SS_DISABLE};
  if (!signal_stack_.empty()) ::sigaltstack(&none, nullptr);
}

NotedWork::NotedWork(std::string_view activity, const std::string& path)
    : slot_(crash_record().begin(fmt::format("{} {}", activity, path), stamp_of(path).value_or(FileStamp()))),
      outer_slot_(std::exchange(slot_of_thread, slot_)),
      exceptions_before_(std::uncaught_exceptions()) {}

NotedWork::~NotedWork() {
  slot_of_thread = outer_slot_;
  crash_record().end(slot_, /*has_succeeded=*/std::uncaught_exceptions() == exceptions_before_);
}

}  // namespace graphlens
