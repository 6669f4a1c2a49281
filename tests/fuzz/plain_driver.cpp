// Stands in for libFuzzer in the ordinary build: it mutates the seeds blindly, and needs no second compiler.

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <random>
#include <span>
#include <string>
#include <vector>

// NOLINTBEGIN(readability-identifier-naming): libFuzzer's names.
extern "C" int LLVMFuzzerInitialize(const int* count, char** const* arguments);
extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size);
extern "C" std::size_t LLVMFuzzerCustomMutator(char* data, std::size_t size, std::size_t most_bytes,
                                               unsigned seed);

namespace {

std::size_t below(std::size_t bound) {
  static std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): a failure must repeat.
  return random() % bound;
}

}  // namespace

extern "C" std::size_t LLVMFuzzerMutate(char* data, std::size_t size, std::size_t most_bytes) {
  constexpr std::string_view telling = "0123456789-.,:\"'()[]{}<>\n\x01\x7f\x80\xff";
  std::string bytes(data, size);
  const std::size_t at = below(size + 1);
  const std::size_t length = 1 + below(16);
  switch (below(4)) {
    case 0: bytes.erase(at, length); break;
    case 1: bytes.insert(at, bytes.substr(below(size + 1), length)); break;
    case 2: bytes.replace(at, below(2), 1, telling[below(telling.size())]); break;
    default: bytes.replace(at, 1, 1, static_cast<char>(below(256)));
  }
  return bytes.copy(data, most_bytes);
}
// NOLINTEND(readability-identifier-naming)

/// Takes `--target=NAME SEEDS RUNS LAST`. The input under trial is in the file LAST, to be there after a
/// crash.
int main(int count, char** arguments) {
  const std::span<char*> given(arguments, static_cast<std::size_t>(count));
  if (given.size() != 5) return 2;
  LLVMFuzzerInitialize(&count, &arguments);
  std::vector<std::filesystem::path> seeds(std::filesystem::directory_iterator(given[2]), {});
  std::ranges::sort(seeds);
  const std::size_t runs = std::stoul(given[3]);
  for (std::size_t run = 0; run < runs; ++run) {
    constexpr std::size_t most_bytes = 16384;
    std::ifstream seed(seeds.at(run % seeds.size()), std::ios::binary);
    std::string input(std::istreambuf_iterator<char>(seed), {});
    for (std::size_t changes = run < seeds.size() ? 0 : 1 + below(3); changes > 0; --changes) {
      const std::size_t size = std::min(input.size(), most_bytes);
      input.resize(most_bytes);
      input.resize(
          LLVMFuzzerCustomMutator(input.data(), size, most_bytes, static_cast<unsigned>(below(1U << 30U))));
    }
    std::ofstream(given[4], std::ios::binary) << input;
    LLVMFuzzerTestOneInput(input.data(), input.size());
  }
  fmt::println("{} inputs", runs);
}
