#include "protocol/framing.h"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <ranges>

#include "protocol/error.h"
#include "protocol/limits.h"

namespace graphlens {
namespace {

[[noreturn]] void refuse_header() {
  throw RpcError(ErrorCode::parse_error,
                 R"(a message must start with the header "Content-Length: BYTES\r\n\r\n")");
}

std::size_t parse_length(std::string_view text) {
  while (text.starts_with(' ')) text.remove_prefix(1);
  while (text.ends_with(' ')) text.remove_suffix(1);
  std::size_t length = 0;
  const auto [end, error] =
      std::from_chars(std::to_address(text.begin()), std::to_address(text.end()), length);
  if (error == std::errc::result_out_of_range) return std::numeric_limits<std::size_t>::max();
  if (error != std::errc() || end != std::to_address(text.end())) refuse_header();
  return length;
}

std::size_t content_length(std::string_view header) {
  constexpr std::string_view field = "content-length:";
  const auto lower = [](unsigned char letter) { return std::tolower(letter); };
  for (const auto part : std::views::split(header, std::string_view("\r\n"))) {
    const std::string_view line(part);
    if (std::ranges::equal(line.substr(0, field.size()), field, {}, lower)) {
      return parse_length(line.substr(field.size()));
    }
  }
  refuse_header();
}

}  // namespace

std::string frame(std::string_view body) {
  return ("Content-Length: " + std::to_string(body.size()) + "\r\n\r\n").append(body);
}

void FrameReader::feed(std::string_view bytes) {
  buffer_.erase(0, consumed_);
  consumed_ = 0;
  buffer_ += bytes;
}

std::optional<std::string> FrameReader::next() {
  if (!body_size_ && !read_header()) return std::nullopt;
  const std::size_t size = body_size_.value_or(0);
  if (buffer_.size() - consumed_ < size) return std::nullopt;

  std::string body = buffer_.substr(consumed_, size);
  consumed_ += size;
  body_size_.reset();
  if (consumed_ == buffer_.size()) {
    // An idle connection must not keep the room that its largest message took.
    std::string().swap(buffer_);
    consumed_ = 0;
  }
  return body;
}

bool FrameReader::read_header() {
  constexpr std::string_view terminator = "\r\n\r\n";
  const std::string_view head = std::string_view(buffer_).substr(consumed_, limits::header_bytes);
  // JSON without a header would otherwise wait for ever for an answer.
  if (head.starts_with('{') || head.starts_with('[')) refuse_header();
  const std::size_t end = head.find(terminator);
  if (head.substr(0, end).contains("\n\n")) refuse_header();
  if (end == std::string_view::npos) {
    if (head.size() == limits::header_bytes) refuse_header();
    return false;
  }

  const std::size_t size = content_length(head.substr(0, end));
  if (size > largest_body_) {
    throw RpcError(ErrorCode::limit_exceeded,
                   "the message is past the limit of " + std::to_string(largest_body_) + " bytes");
  }
  body_size_ = size;
  consumed_ += end + terminator.size();
  return true;
}

}  // namespace graphlens
