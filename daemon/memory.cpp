#include "daemon/memory.h"

#include <mimalloc.h>
#include <sys/prctl.h>

// Replaces operator new and delete for the whole process. A sanitizer must have its own.
#ifndef GRAPHLENS_SANITIZED
#include <mimalloc-new-delete.h>
#endif

#include <fstream>
#include <string>

namespace graphlens {

void tune_allocator() {
  // A save needs as much as the save before last has freed, and the system would clear it all first.
  constexpr long kept_for_milliseconds = 60'000;
  mi_option_set_default(mi_option_purge_delay, kept_for_milliseconds);
}

void allow_huge_pages(bool is_allowed) {
  static const bool were_allowed = ::prctl(PR_GET_THP_DISABLE, 0UL, 0UL, 0UL, 0UL) == 0;
  if (were_allowed) ::prctl(PR_SET_THP_DISABLE, is_allowed ? 0UL : 1UL, 0UL, 0UL, 0UL);
}

MemoryUse memory_use() {
  MemoryUse use;
  std::ifstream status("/proc/self/status");
  for (std::string line; std::getline(status, line);) {
    const auto bytes = [&] { return std::stoul(line.substr(line.find(':') + 1)) * 1024; };
    if (line.starts_with("VmRSS:")) use.resident = bytes();
    if (line.starts_with("VmHWM:")) use.peak = bytes();
  }
  return use;
}

void release_free_memory() { mi_collect(/*force=*/true); }

}  // namespace graphlens
