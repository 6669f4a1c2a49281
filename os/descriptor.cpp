#include "os/descriptor.h"

#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <tuple>

namespace graphlens {

Descriptor::~Descriptor() { close(); }

bool Descriptor::close() { return number_ < 0 || ::close(release()) == 0; }

std::error_code last_error() { return {errno, std::generic_category()}; }

void throw_errno(const std::string& what) { throw std::system_error(last_error(), what); }

std::string_view read_some(int descriptor, std::span<char> buffer) {
  const ssize_t count = ::read(descriptor, buffer.data(), buffer.size());
  return {buffer.data(), static_cast<std::size_t>(std::max(count, 0Z))};
}

std::optional<std::size_t> read_at(int descriptor, std::uint64_t offset, std::span<char> buffer) {
  while (true) {
    const ssize_t count = ::pread(descriptor, buffer.data(), buffer.size(), static_cast<off_t>(offset));
    if (count >= 0) return static_cast<std::size_t>(count);
    if (errno != EINTR) return std::nullopt;
  }
}

bool write_all(int descriptor, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = ::write(descriptor, bytes.data(), bytes.size());
    if (count < 0 && errno != EINTR) return false;
    if (count > 0) bytes.remove_prefix(static_cast<std::size_t>(count));
  }
  return true;
}

void write_at(int descriptor, std::uint64_t offset, const void* bytes, std::size_t size) {
  std::ignore = ::pwrite(descriptor, bytes, size, static_cast<off_t>(offset));
}

std::uint64_t copy_in_kernel(int from, std::uint64_t offset, std::uint64_t size, int to) {
  auto start = static_cast<off_t>(offset);
  return static_cast<std::uint64_t>(std::max(::copy_file_range(from, &start, to, nullptr, size, 0), 0Z));
}

bool sync_to_disk(int descriptor) { return ::fsync(descriptor) == 0; }

bool is_terminal(int descriptor) { return ::isatty(descriptor) == 1; }

}  // namespace graphlens
