#include "frontends/numpy/arrays.h"

#include <stdexcept>

#include "core/ir/tensor.h"
#include "tests/fuzz/targets.h"

namespace graphlens::fuzz {

void try_arrays(std::string_view bytes) try {
  for (const Feed& feed : numpy::read_arrays(*memory_source(std::string(bytes)), "feed")) {
    const std::int64_t count = element_count(feed.dims).value_or(-1);
    const bool fits = feed.dtype == DType::string ? std::ssize(feed.strings) == count
                                                  : std::ssize(feed.bytes) == count * bits_of(feed.dtype) / 8;
    if (!fits) throw std::logic_error("an array's data does not fit its shape");
  }
} catch (const IoError&) {  // NOLINT(bugprone-empty-catch): a refusal that names its cause.
}

}  // namespace graphlens::fuzz
