#include "os/descriptor.h"

#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <system_error>
#include <tuple>

namespace graphlens {

Descriptor::~Descriptor() {
  if (number_ >= 0) ::close(number_);
}

void throw_errno(const std::string& what) { throw std::system_error(errno, std::generic_category(), what); }

std::string_view read_some(int descriptor, std::span<char> buffer) {
  const ssize_t count = ::read(descriptor, buffer.data(), buffer.size());
  return {buffer.data(), static_cast<std::size_t>(std::max(count, 0Z))};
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

bool is_terminal(int descriptor) { return ::isatty(descriptor) == 1; }

}  // namespace graphlens
