// libFuzzer's entry points. `--target=NAME` picks what is tried; libFuzzer ignores flags with two dashes.

#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <span>
#include <stdexcept>

#include "core/ops/dialect.h"
#include "frontends/formats.h"
#include "tests/fuzz/targets.h"

// NOLINTBEGIN(readability-identifier-naming): libFuzzer's names.
extern "C" std::size_t LLVMFuzzerMutate(char* data, std::size_t size, std::size_t most_bytes);

namespace graphlens::fuzz {
namespace {

/// Null if no model's reader is tried, but `other`.
const Format* chosen = nullptr;
void (*other)(std::string_view) = nullptr;
bool is_protobuf = false;

}  // namespace

std::string mutate_bytes(std::string_view bytes, std::size_t most_bytes) {
  std::string changed(bytes);
  changed.resize(most_bytes);
  changed.resize(LLVMFuzzerMutate(changed.data(), std::min(bytes.size(), most_bytes), most_bytes));
  return changed;
}

extern "C" int LLVMFuzzerInitialize(const int* count, char** const* arguments) {
  for (const std::string_view argument : std::span(*arguments, static_cast<std::size_t>(*count))) {
    if (argument == "--target=framing") other = try_stream;
    if (argument == "--target=numpy") other = try_arrays;
    if (argument == "--target=target-rules") other = try_target;
    if (other != nullptr) return 0;
    for (const Format& format : formats()) {
      // A frontend picks its reader by content, so it is the seeds that keep a target to binary or to text.
      const std::string binary = fmt::format("--target={}", format.frontend->dialect().name());
      if (argument != binary && argument != binary + "-text") continue;
      chosen = &format;
      is_protobuf = argument == binary;
      return 0;
    }
  }
  throw std::invalid_argument("--target=NAME must name a target");
}

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  if (chosen != nullptr) {
    try_model(*chosen->frontend, *chosen->backend, {data, size});
  } else {
    other({data, size});
  }
  return 0;
}

extern "C" std::size_t LLVMFuzzerCustomMutator(char* data, std::size_t size, std::size_t most_bytes,
                                               unsigned seed) {
  std::minstd_rand random(seed);
  if (!is_protobuf || random() % 8 == 0) return LLVMFuzzerMutate(data, size, most_bytes);
  return mutate_message({data, size}, random).copy(data, most_bytes);
}
// NOLINTEND(readability-identifier-naming)

}  // namespace graphlens::fuzz
