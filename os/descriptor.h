#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>

namespace graphlens {

constexpr int standard_input = 0;
constexpr int standard_output = 1;
constexpr int standard_error = 2;

/// Owns a file descriptor.
class Descriptor {
 public:
  Descriptor() = default;
  explicit Descriptor(int number) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(other.release()) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor();

  explicit operator bool() const { return number_ >= 0; }
  [[nodiscard]] int get() const { return number_; }
  /// False if an earlier write has failed after all.
  bool close();
  int release() { return std::exchange(number_, -1); }

 private:
  int number_ = -1;
};

/// Of the last call that failed.
std::error_code last_error();
/// Throws a `std::system_error` for the last call that failed.
[[noreturn]] void throw_errno(const std::string& what);

/// The part of `buffer` that was filled. Empty at the end, and after a failure.
std::string_view read_some(int descriptor, std::span<char> buffer);
/// How many bytes were read: 0 at the end, and nothing after a failure.
std::optional<std::size_t> read_at(int descriptor, std::uint64_t offset, std::span<char> buffer);
/// False after a failure.
bool write_all(int descriptor, std::string_view bytes);
/// A signal's handler may call it. Failures are ignored.
void write_at(int descriptor, std::uint64_t offset, const void* bytes, std::size_t size);
/// Has the kernel append at most `size` bytes of `from` to `to`. Gives how many; 0 if it cannot.
std::uint64_t copy_in_kernel(int from, std::uint64_t offset, std::uint64_t size, int to);
/// Brings a file's content, or a folder's names, to the disk.
bool sync_to_disk(int descriptor);
bool is_terminal(int descriptor);

}  // namespace graphlens
