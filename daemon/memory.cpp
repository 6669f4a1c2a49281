#include "daemon/memory.h"

#include <mimalloc.h>

#include <new>
#include <string>

#include "os/process.h"

// These replace the allocator for the whole process; the other forms of `new` and `delete` call them. Those
// that come with mimalloc abort when memory runs out, as its library is C. A sanitizer must have its own.
#ifndef GRAPHLENS_SANITIZED
void* operator new(std::size_t size) {
  void* const memory = mi_malloc(size);
  return memory != nullptr ? memory : throw std::bad_alloc();
}
void* operator new(std::size_t size, std::align_val_t alignment) {
  void* const memory = mi_malloc_aligned(size, static_cast<std::size_t>(alignment));
  return memory != nullptr ? memory : throw std::bad_alloc();
}
void operator delete(void* memory) noexcept { mi_free(memory); }
void operator delete(void* memory, std::size_t) noexcept { mi_free(memory); }
void operator delete(void* memory, std::align_val_t) noexcept { mi_free(memory); }
#endif

namespace graphlens {

void tune_allocator() {
  // A save needs as much as the save before last has freed, and the system would clear it all first.
  constexpr long kept_for_milliseconds = 60'000;
  mi_option_set_default(mi_option_purge_delay, kept_for_milliseconds);
}

MemoryUse memory_use() {
  const auto bytes = [](const char* field) {
    return std::stoul(process_status(own_process(), field)) * 1024;
  };
  return {.resident = bytes("VmRSS"), .peak = bytes("VmHWM")};
}

void release_free_memory() { mi_collect(/*force=*/true); }

}  // namespace graphlens
