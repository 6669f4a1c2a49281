#pragma once

#include <cstddef>

namespace graphlens {

struct MemoryUse {
  std::size_t resident = 0;
  std::size_t peak = 0;
};

/// Call once, at the start.
void tune_allocator();

/// Of this process, in bytes.
MemoryUse memory_use();

/// Hands freed memory back to the system, which the allocator would otherwise keep for reuse.
void release_free_memory();

}  // namespace graphlens
