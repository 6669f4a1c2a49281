#include "core/io/weights.h"
#include "core/io/file.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/ir/elements.h"

namespace graphlens {
namespace {

using Sink = std::function<void(std::string_view)>;

constexpr std::uint64_t piece_size = 1U << 20U;

/// Packed elements count by the byte.
unsigned element_size(const Tensor& tensor) { return std::max(1U, bits_of(tensor.dtype) / 8); }

void stream_range(const ByteSource& source, ByteRange range, const Sink& sink) {
  const auto reader = source.open();
  std::string piece;
  for (std::uint64_t done = 0; done < range.size; done += piece.size()) {
    piece.resize(std::min(piece_size, range.size - done));
    reader->read(range.offset + done, piece);
    sink(piece);
  }
  reader->verify_unchanged();
}

/// Returns the size of the raw data that it passed on, which is at most `expected`.
std::uint64_t stream_varints(const Model& model, const Tensor& tensor, std::uint64_t expected,
                             const Sink& sink) {
  const unsigned unit = element_size(tensor);
  std::uint64_t total = 0;
  std::uint64_t value = 0;
  unsigned shift = 0;
  std::string raw;
  const auto flush = [&] {
    if (bits_of(tensor.dtype) == 6) raw = pack_six_bits(raw);
    total += raw.size();
    if (total > expected) throw_unreadable(tensor, "it has more elements than its shape");
    sink(raw);
    raw.clear();
  };
  stream_range(*model.source, model.payloads[tensor.payload], [&](std::string_view piece) {
    for (const char character : piece) {
      const auto byte = static_cast<std::uint8_t>(character);
      if (shift < 64) value |= std::uint64_t{byte & 0x7fU} << shift;
      shift += 7;
      if (byte >= 0x80) continue;
      for (unsigned i = 0; i < unit; ++i) raw.push_back(static_cast<char>(value >> (8 * i)));
      value = shift = 0;
      if (raw.size() == piece_size) flush();
    }
  });
  flush();
  return total;
}

void stream_external(const Model& model, const Tensor& tensor, std::uint64_t size, const Sink& sink) {
  const ExternalData& data = *tensor.external;
  const ExternalFile* file = model.external_file(data.location);
  if (file == nullptr || file->status != ExternalFile::Status::found) {
    throw_unreadable(tensor, fmt::format("'{}' is not a file in the model's folder", data.location));
  }
  if (data.length.value_or(size) != size || data.offset > file->stamp.size ||
      size > file->stamp.size - data.offset) {
    throw_unreadable(tensor, fmt::format("'{}' does not hold its {} bytes", data.location, size));
  }
  stream_range(*file_source(file->path, file->stamp), {data.offset, size}, sink);
}

}  // namespace

std::uint64_t stream_stored_weights(const Model& model, const Tensor& tensor, const Sink& sink) {
  if (tensor.place == DataPlace::absent) throw_unreadable(tensor, "the file was written without it");
  const auto size = raw_size(tensor);
  if (!size || tensor.sparse != nullptr) throw_unreadable(tensor, "it is not a dense tensor of numbers");
  const auto fitting = [&](std::uint64_t stored) {
    if (stored == *size || (tensor.repeats_last && stored < *size && stored % element_size(tensor) == 0))
      return stored;
    throw_unreadable(tensor, "its size does not match its shape");
  };

  if (tensor.place == DataPlace::external_file) {
    stream_external(model, tensor, *size, sink);
    return *size;
  }
  if (tensor.place != DataPlace::memory && tensor.encoding == DataEncoding::varint)
    return fitting(stream_varints(model, tensor, *size, sink));
  const bool is_in_memory = tensor.place == DataPlace::memory;
  const std::uint64_t stored =
      fitting(is_in_memory ? tensor.bytes.size() : model.payloads[tensor.payload].size);
  if (is_in_memory) {
    sink(tensor.bytes);
  } else {
    stream_range(*model.source, model.payloads[tensor.payload], sink);
  }
  return stored;
}

void stream_weights(const Model& model, const Tensor& tensor, const Sink& sink) {
  const std::size_t unit = element_size(tensor);
  std::string last(unit, '\0');
  const std::uint64_t stored = stream_stored_weights(model, tensor, [&](std::string_view piece) {
    if (tensor.repeats_last && piece.size() >= unit) last = piece.substr(piece.size() - unit);
    sink(piece);
  });
  std::uint64_t left = raw_size(tensor).value_or(stored) - stored;
  std::string repeats;
  while (repeats.size() < std::min(left, piece_size)) repeats += last;
  for (; left > 0; left -= std::min<std::uint64_t>(left, repeats.size()))
    sink(std::string_view(repeats).substr(0, left));
}

std::string read_weights(const Model& model, const Tensor& tensor) {
  std::string data;
  stream_weights(model, tensor, [&](std::string_view piece) { data += piece; });
  return data;
}

void throw_unreadable(const Tensor& tensor, std::string_view cause) {
  throw IoError(fmt::format("cannot read the data of '{}': {}", tensor.name, cause));
}

}  // namespace graphlens
