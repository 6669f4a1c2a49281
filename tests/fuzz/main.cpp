// libFuzzer's entry points. `--target=NAME` picks what is tried; libFuzzer ignores flags with two dashes.

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>
#include <stdexcept>

#include "frontends/ge/frontend.h"
#include "frontends/onnx/backend.h"
#include "frontends/onnx/frontend.h"
#include "frontends/tensorflow/frontend.h"
#include "lowering/backends.h"
#include "tests/fuzz/targets.h"

// NOLINTBEGIN(readability-identifier-naming): libFuzzer's names.
extern "C" std::size_t LLVMFuzzerMutate(char* data, std::size_t size, std::size_t most_bytes);

namespace graphlens::fuzz {
namespace {

void try_onnx(std::string_view bytes) { try_model(onnx::frontend(), onnx::backend(), bytes); }
void try_ge(std::string_view bytes) { try_model(ge::frontend(), lowering::ge_backend(), bytes); }
void try_tensorflow(std::string_view bytes) {
  try_model(tensorflow::frontend(), lowering::tensorflow_backend(), bytes);
}

struct Target {
  std::string_view name;
  void (*attempt)(std::string_view bytes) = nullptr;
  bool is_protobuf = false;
};

// A frontend picks its reader by content, so it is the seeds that keep a target to one form.
constexpr auto targets = std::to_array<Target>({
    {"onnx", try_onnx, true},
    {"onnx-text", try_onnx},
    {"tensorflow", try_tensorflow, true},
    {"tensorflow-text", try_tensorflow},
    {"ge", try_ge, true},
    {"ge-text", try_ge},
    {"framing", try_stream},
});

const Target* chosen = nullptr;

}  // namespace

std::string mutate_bytes(std::string_view bytes, std::size_t most_bytes) {
  std::string changed(bytes);
  changed.resize(most_bytes);
  changed.resize(LLVMFuzzerMutate(changed.data(), std::min(bytes.size(), most_bytes), most_bytes));
  return changed;
}

extern "C" int LLVMFuzzerInitialize(const int* count, char** const* arguments) {
  for (const std::string_view argument : std::span(*arguments, static_cast<std::size_t>(*count))) {
    for (const Target& target : targets) {
      if (argument == fmt::format("--target={}", target.name)) chosen = &target;
    }
  }
  if (chosen == nullptr) throw std::invalid_argument("--target=NAME must name a target");
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  chosen->attempt({data, size});
  return 0;
}

extern "C" std::size_t LLVMFuzzerCustomMutator(char* data, std::size_t size, std::size_t most_bytes,
                                               unsigned seed) {
  std::minstd_rand random(seed);
  if (!chosen->is_protobuf || random() % 8 == 0) return LLVMFuzzerMutate(data, size, most_bytes);
  return mutate_message({data, size}, random).copy(data, most_bytes);
}
// NOLINTEND(readability-identifier-naming)

}  // namespace graphlens::fuzz
