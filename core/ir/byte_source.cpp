#include "core/ir/byte_source.h"

#include <algorithm>
#include <string_view>
#include <utility>

namespace graphlens {
namespace {

class MemoryReader final : public ByteReader {
 public:
  explicit MemoryReader(std::string_view bytes) : bytes_(bytes) {}

  void read(std::uint64_t offset, std::span<char> into) override {
    if (offset > bytes_.size() || into.size() > bytes_.size() - offset)
      throw IoError("read past the end of the data");
    std::ranges::copy(bytes_.substr(offset, into.size()), into.begin());
  }
  void verify_unchanged() override {}

 private:
  std::string_view bytes_;
};

class MemorySource final : public ByteSource {
 public:
  explicit MemorySource(std::string bytes) : bytes_(std::move(bytes)) {}

  [[nodiscard]] std::uint64_t size() const override { return bytes_.size(); }
  [[nodiscard]] std::unique_ptr<ByteReader> open() const override {
    return std::make_unique<MemoryReader>(bytes_);
  }
  [[nodiscard]] std::size_t bytes_in_memory() const override { return bytes_.size(); }

 private:
  std::string bytes_;
};

}  // namespace

std::shared_ptr<const ByteSource> memory_source(std::string bytes) {
  return std::make_shared<MemorySource>(std::move(bytes));
}

std::string read_range(const ByteSource& source, ByteRange range) {
  const std::uint64_t offset = std::min(range.offset, source.size());
  std::string bytes(std::min(range.size, source.size() - offset), '\0');
  const auto reader = source.open();
  reader->read(offset, bytes);
  reader->verify_unchanged();
  return bytes;
}

}  // namespace graphlens
