#pragma once

#include <cstdint>
#include <deque>
#include <mutex>
#include <unordered_map>

namespace graphlens::worker {

/// Laid out as `OrtAllocator`, at version 15.
struct Allocator {
  std::uint32_t version;
  void* (*allocate)(Allocator*, std::size_t size);
  void (*release)(Allocator*, void* block);
  const void* (*info)(const Allocator*);
};

/// Keeps the last few large blocks that were released, to hand them out again. Each node frees about what the
/// next one needs, and fresh pages cost as much as computing on them. The runtime's arena would never shrink.
class Recycler : public Allocator {
 public:
  explicit Recycler(Allocator& source)
      : Allocator{.version = 15,
                  .allocate = [](Allocator* self,
                                 std::size_t size) { return static_cast<Recycler*>(self)->take(size); },
                  .release = [](Allocator* self, void* block) { static_cast<Recycler*>(self)->keep(block); },
                  .info =
                      [](const Allocator* self) {
                        const Allocator* inner = static_cast<const Recycler*>(self)->source_;
                        return inner->info(inner);
                      }},
        source_(&source) {}

 private:
  static constexpr std::size_t smallest_kept = std::size_t{1} << 17U;
  static constexpr std::size_t most_kept_bytes = std::size_t{32} << 20U;

  void* take(std::size_t size) {
    if (size < smallest_kept || size > most_kept_bytes) return source_->allocate(source_, size);
    const std::scoped_lock lock(mutex_);
    for (auto spare = spares_.begin(); spare != spares_.end(); ++spare) {
      void* const block = *spare;
      if (sizes_.at(block) != size) continue;
      spares_.erase(spare);
      kept_bytes_ -= size;
      return block;
    }
    return sizes_.emplace(source_->allocate(source_, size), size).first->first;
  }

  void keep(void* block) {
    const std::scoped_lock lock(mutex_);
    if (!sizes_.contains(block)) return source_->release(source_, block);
    spares_.push_front(block);
    for (kept_bytes_ += sizes_.at(block); kept_bytes_ > most_kept_bytes; spares_.pop_back()) {
      kept_bytes_ -= sizes_.extract(spares_.back()).mapped();
      source_->release(source_, spares_.back());
    }
  }

  Allocator* source_;
  std::mutex mutex_;
  /// Of the blocks that may be kept, in use or not.
  std::unordered_map<void*, std::size_t> sizes_;
  /// The newest first.
  std::deque<void*> spares_;
  std::size_t kept_bytes_ = 0;
};

}  // namespace graphlens::worker
