#include "frontends/protobuf/wire.h"

#include <fmt/format.h>

#include "core/support/limits.h"

namespace graphlens::proto {

void throw_malformed(const char* cause) { throw Malformed(cause); }

void require_nesting_within_limit(std::size_t depth) {
  if (depth > limits::nesting) {
    throw PastLimit(
        fmt::format("the model nests graphs or types deeper than the limit of {}", limits::nesting));
  }
}

void append_varint(std::string& bytes, std::uint64_t value) {
  for (; value >= 0x80; value >>= 7U) bytes.push_back(static_cast<char>(value | 0x80U));
  bytes.push_back(static_cast<char>(value));
}

}  // namespace graphlens::proto
