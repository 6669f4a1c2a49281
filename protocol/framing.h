#pragma once

#include <cstddef>
#include <limits>
#include <optional>
#include <string>
#include <string_view>

namespace graphlens {

/// The body behind its Content-Length header.
std::string frame(std::string_view body);

/// Cuts a stream of bytes into the bodies of messages. It allocates for bytes that came, never for a length
/// that a header promises.
class FrameReader {
 public:
  explicit FrameReader(std::size_t largest_body = std::numeric_limits<std::size_t>::max())
      : largest_body_(largest_body) {}

  void feed(std::string_view bytes);

  /// Nothing until a whole message has come. Throws `RpcError` at a bad header, after which there is no
  /// telling where the next message starts.
  std::optional<std::string> next();

 private:
  bool read_header();

  std::size_t largest_body_;
  std::string buffer_;
  std::size_t consumed_ = 0;
  std::optional<std::size_t> body_size_;
};

}  // namespace graphlens
