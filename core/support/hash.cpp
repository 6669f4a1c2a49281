#include "core/support/hash.h"

#include <xxhash.h>

namespace graphlens {

std::uint64_t hash_bytes(std::string_view bytes) { return XXH3_64bits(bytes.data(), bytes.size()); }

}  // namespace graphlens
