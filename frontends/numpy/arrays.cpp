#include "frontends/numpy/arrays.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <limits>
#include <ranges>

#include "core/ir/tensor.h"
#include "core/support/bytes.h"
#include "core/support/parsing.h"
#include "frontends/protobuf/plugin.h"

namespace graphlens::numpy {
namespace {

using namespace std::string_view_literals;

constexpr std::string_view array_magic = "\x93NUMPY";

/// The end of a sentence about the file.
class Malformed : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

std::string_view slice(std::string_view bytes, std::uint64_t offset, std::uint64_t size) {
  if (offset > bytes.size() || size > bytes.size() - offset) throw Malformed("it is cut off");
  return bytes.substr(offset, size);
}

template <class Number>
std::uint64_t number_at(std::string_view bytes, std::uint64_t offset) {
  Number number = 0;
  slice(bytes, offset, sizeof(Number)).copy(reinterpret_cast<char*>(&number), sizeof(Number));
  return number;
}

/// From a header such as "{'descr': '<f4', 'fortran_order': False, 'shape': (2, 3), }".
std::string_view header_field(std::string_view header, std::string_view key, char end) {
  const std::size_t at = header.find(fmt::format("'{}':", key));
  if (at == std::string_view::npos) throw Malformed(fmt::format("its header has no '{}'", key));
  const std::string_view rest = trimmed(header.substr(at + key.size() + 3));
  return trimmed(rest.substr(0, rest.find(end, 1)), "'( ");
}

DType dtype_of(char kind, std::size_t size, std::string_view code) {
  if (kind == 'U' || kind == 'S') return DType::string;
  if (kind == 'b') return DType::boolean;
  if (kind == 'O') throw Malformed("it holds pickled objects; save arrays of numbers or of strings");
  const std::string_view family = kind == 'f'   ? "float"
                                  : kind == 'i' ? "int"
                                  : kind == 'u' ? "uint"
                                  : kind == 'c' ? "complex"
                                                : "";
  if (const auto dtype = dtype_named(fmt::format("{}{}", family, size * 8))) return *dtype;
  throw Malformed(fmt::format("no model takes its dtype, {}", code));
}

std::string to_row_major(std::string_view data, std::span<const std::int64_t> dims, std::size_t size) {
  std::string ordered;
  ordered.reserve(data.size());
  for (std::uint64_t target = 0; target < data.size() / size; ++target) {
    std::uint64_t source = 0;
    std::uint64_t rest = target;
    for (const std::int64_t dim : std::views::reverse(dims)) {
      source = (source * static_cast<std::uint64_t>(dim)) + (rest % static_cast<std::uint64_t>(dim));
      rest /= static_cast<std::uint64_t>(dim);
    }
    ordered += data.substr(source * size, size);
  }
  return ordered;
}

std::string utf8_of(std::string_view utf32) {
  std::string text;
  for (std::size_t at = 0; at < utf32.size(); at += 4) {
    const std::uint64_t point = number_at<std::uint32_t>(utf32, at);
    const unsigned following = point < 0x80 ? 0 : point < 0x800 ? 1 : point < 0x10000 ? 2 : 3;
    text += static_cast<char>((following == 0 ? 0 : 0xff80U >> following) | (point >> (6 * following)));
    for (unsigned i = following; i-- > 0;) text += static_cast<char>(0x80U | ((point >> (6 * i)) & 0x3fU));
  }
  return text;
}

Feed parse_array(std::string_view bytes) {
  if (!bytes.starts_with(array_magic)) throw Malformed("it is neither an .npy nor an .npz file");
  const bool is_first_version = number_at<std::uint8_t>(bytes, 6) == 1;
  const std::uint64_t start = is_first_version ? 10 : 12;
  const std::string_view header =
      slice(bytes, start,
            is_first_version ? number_at<std::uint16_t>(bytes, 8) : number_at<std::uint32_t>(bytes, 8));

  const std::string_view code = header_field(header, "descr", '\'');
  const char kind = code.size() > 1 ? code[1] : '?';
  const std::size_t width = code.size() > 2 ? parse_number<std::uint32_t>(code.substr(2)).value_or(0) : 0;
  const std::size_t size = kind == 'U' ? 4 * width : width;
  Feed feed{.dtype = dtype_of(kind, size, code)};
  for (const auto part : std::views::split(header_field(header, "shape", ')'), ',')) {
    const std::string_view text = trimmed(std::string_view(part));
    if (!text.empty()) feed.dims.push_back(parse_number<std::int64_t>(text).value_or(-1));
  }
  const std::string_view data = bytes.substr(start + header.size());
  const std::optional<std::int64_t> count = element_count(feed.dims);
  if (!count || size == 0 || (kind == 'b' && size != 1)) throw Malformed("its header is malformed");
  if (data.size() / size < static_cast<std::uint64_t>(*count)) throw Malformed("it is cut off");

  feed.bytes = data.substr(0, static_cast<std::uint64_t>(*count) * size);
  if (header_field(header, "fortran_order", ',') == "True")
    feed.bytes = to_row_major(feed.bytes, feed.dims, size);
  if (code.starts_with('>')) {
    const std::size_t unit = kind == 'U' ? 4 : kind == 'c' ? size / 2 : size;
    for (std::size_t at = 0; at < feed.bytes.size(); at += unit)
      std::ranges::reverse(std::span(feed.bytes).subspan(at, unit));
  }
  if (feed.dtype != DType::string) return feed;
  for (std::size_t at = 0; at < feed.bytes.size(); at += size) {
    const std::string_view padded = std::string_view(feed.bytes).substr(at, size);
    std::string& text = feed.strings.emplace_back(kind == 'U' ? utf8_of(padded) : std::string(padded));
    text.erase(text.find_last_not_of('\0') + 1);
  }
  feed.bytes.clear();
  return feed;
}

/// A gzip stream is a zip member's data between a header, and its checksum and size.
std::string inflated(std::string_view data, std::uint64_t checksum, std::uint64_t size) {
  const std::array trailer{static_cast<std::uint32_t>(checksum), static_cast<std::uint32_t>(size)};
  const std::string wrapped =
      fmt::format("{}{}{}", "\x1f\x8b\x08\0\0\0\0\0\0\xff"sv, data, bytes_of<std::uint32_t>(trailer));
  std::optional<std::string> bytes = proto::plugin().gunzip(wrapped, size);
  if (!bytes) throw Malformed("its compressed data is damaged");
  return std::move(*bytes);
}

/// Goes by the zip file's directory, at its end. The offsets are those of the format's records.
std::vector<Feed> parse_archive(std::string_view bytes) {
  const std::size_t end = bytes.rfind("PK\x05\x06");
  if (end == std::string_view::npos) throw Malformed("it is cut off");
  std::vector<Feed> feeds;
  std::uint64_t entry = number_at<std::uint32_t>(bytes, end + 16);
  for (std::uint64_t left = number_at<std::uint16_t>(bytes, end + 10); left > 0; --left) {
    const auto small = [&](std::uint64_t offset) { return number_at<std::uint16_t>(bytes, offset); };
    const auto large = [&](std::uint64_t offset) { return number_at<std::uint32_t>(bytes, offset); };
    const std::uint64_t member = large(entry + 42);
    const std::string_view data =
        slice(bytes, member + 30 + small(member + 26) + small(member + 28), large(entry + 20));
    const bool is_stored = small(entry + 10) == 0;
    Feed& feed = feeds.emplace_back(
        is_stored ? parse_array(data) : parse_array(inflated(data, large(entry + 16), large(entry + 24))));
    feed.name = slice(bytes, entry + 46, small(entry + 28));
    if (feed.name.ends_with(".npy")) feed.name.resize(feed.name.size() - 4);
    entry += 46 + small(entry + 28) + small(entry + 30) + small(entry + 32);
  }
  if (feeds.empty()) throw Malformed("it holds no arrays");
  return feeds;
}

}  // namespace

std::vector<Feed> read_arrays(const ByteSource& source, const std::string& path) {
  try {
    const bool is_archive = read_range(source, {0, 2}) == "PK";
    if (is_archive && source.size() > std::numeric_limits<std::int32_t>::max() / 2)
      throw Malformed("an .npz file may have up to 1 GB; feed its arrays as .npy files");
    const std::string bytes = read_range(source, {0, source.size()});
    if (is_archive) return parse_archive(bytes);
    std::vector<Feed> feeds;
    feeds.push_back(parse_array(bytes));
    return feeds;
  } catch (const Malformed& flaw) {
    throw IoError(fmt::format("cannot read {}: {}", path, flaw.what()));
  }
}

}  // namespace graphlens::numpy
