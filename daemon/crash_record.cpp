#include "daemon/crash_record.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <exception>
#include <filesystem>
#include <mutex>
#include <utility>

#include "core/io/file.h"
#include "core/support/hash.h"
#include "daemon/log.h"
#include "os/file.h"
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

// What the handler needs, and so plain.
int record_descriptor = -1;
thread_local std::optional<std::size_t> slot_of_thread;

/// The work that daemons have ended in, the last one's end counted.
std::vector<WorkSlot> inherit_slots(const std::string& path) {
  const std::string bytes = read_head(path, 4 * most_inherited_slots * sizeof(WorkSlot));
  std::vector<WorkSlot> slots(bytes.size() / sizeof(WorkSlot));
  std::ranges::copy_n(bytes.begin(), static_cast<std::ptrdiff_t>(slots.size() * sizeof(WorkSlot)),
                      reinterpret_cast<char*>(slots.data()));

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
    build_ = hash_bytes(build);
    slots_.append_range(inherit_slots(path));
    // A new file, since a daemon that is winding down may still write to the old one.
    std::error_code error;
    std::filesystem::remove(path, error);
    record_descriptor = create_file(path, 0600).release();
    for (std::size_t slot = 0; slot < slots_.size(); ++slot) write(slot, sizeof(WorkSlot));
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
    write_at(record_descriptor, position * sizeof(WorkSlot), &slots_[position], bytes);
  }

  std::mutex mutex_;
  std::uint64_t build_ = 0;
  std::vector<WorkSlot> slots_ = std::vector<WorkSlot>(other_work + 1);
};

CrashRecord& crash_record() {
  static CrashRecord record;
  return record;
}

}  // namespace

void open_crash_record(const std::string& path, std::string_view build) { crash_record().open(path, build); }

void note_fault() {
  constexpr std::uint8_t yes = 1;
  if (!slot_of_thread) return;
  write_at(record_descriptor, (*slot_of_thread * sizeof(WorkSlot)) + offsetof(WorkSlot, has_faulted), &yes,
           sizeof yes);
}

FaultWitness::FaultWitness() { slot_of_thread = other_work; }
FaultWitness::~FaultWitness() { slot_of_thread.reset(); }

NotedWork::NotedWork(std::string_view activity, const std::string& path)
    : slot_(crash_record().begin(fmt::format("{} {}", activity, path), stamp_of(path).value_or(FileStamp()))),
      outer_slot_(std::exchange(slot_of_thread, slot_)),
      exceptions_before_(std::uncaught_exceptions()) {}

NotedWork::~NotedWork() {
  slot_of_thread = outer_slot_;
  crash_record().end(slot_, /*has_succeeded=*/std::uncaught_exceptions() == exceptions_before_);
}

}  // namespace graphlens
