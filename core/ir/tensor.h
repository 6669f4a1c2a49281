#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "core/ir/dtype.h"
#include "core/ir/name.h"
#include "core/support/id.h"

namespace graphlens {

/// Indexes `Model::payloads`. Records hold no file offsets, so that they survive being moved.
using PayloadId = Id<struct PayloadTag>;

/// Where a tensor's elements are.
enum class DataPlace : std::uint8_t {
  /// `Tensor::bytes`, or `Tensor::strings` for strings. Small tensors, and those that a pass made.
  memory,
  /// A range of the model's file that the reader skipped: `Tensor::payload`.
  model_file,
  /// Another file: `Tensor::external`. A small one also has a copy in `Tensor::bytes`, if that could be read.
  external_file,
  /// Nowhere: the file was written without its weights.
  absent,
};

enum class DataEncoding : std::uint8_t {
  /// Little-endian; elements under 8 bits are packed from the low bits up. Data in memory is always raw.
  raw,
  /// One base-128 varint for each element of the raw form, or for each byte of packed elements.
  varint,
};

struct ExternalData {
  /// As written: relative to the model's folder, and not yet trusted.
  Name location;
  std::uint64_t offset = 0;
  std::optional<std::uint64_t> length;
};

struct Tensor;

/// The non-zero elements of a sparse tensor, and where they stand.
struct SparseData {
  const Tensor* values = nullptr;
  const Tensor* indices = nullptr;
};

/// A weight or a constant. A sparse one has the dense dims, and its data in `sparse`.
struct Tensor {
  Name name;
  std::span<const std::int64_t> dims;
  DType dtype = DType::unknown;
  DataPlace place = DataPlace::memory;
  DataEncoding encoding = DataEncoding::raw;
  /// Whether fewer elements may be stored than the dims call for. The last then fills the rest, or else zero.
  bool repeats_last = false;
  PayloadId payload;
  std::string_view bytes;
  std::span<const std::string_view> strings;
  const ExternalData* external = nullptr;
  const SparseData* sparse = nullptr;
  /// What the reader found wrong with how the data is stored, as the end of a sentence; or empty.
  std::string_view flaw;
  /// See `Node::encoded`.
  std::string_view encoded;
};

// These two are inline, as returning an optional through memory stalls the processor.

/// Nothing if a dim is negative or the product overflows.
inline std::optional<std::int64_t> element_count(std::span<const std::int64_t> dims) {
  std::int64_t count = 1;
  bool overflows = false;
  bool is_empty = false;
  for (const std::int64_t dim : dims) {
    if (dim < 0) return std::nullopt;
    is_empty |= dim == 0;
    overflows |= __builtin_mul_overflow(count, dim, &count);
  }
  if (overflows && !is_empty) return std::nullopt;
  return count;
}

/// The size of the raw dense data that dims and dtype call for; nothing for strings and broken tensors.
inline std::optional<std::uint64_t> raw_size(const Tensor& tensor) {
  const auto count = element_count(tensor.dims);
  const std::int64_t element_bits = bits_of(tensor.dtype);
  std::int64_t bits = 0;
  if (!count || element_bits == 0 || __builtin_mul_overflow(*count, element_bits, &bits)) return std::nullopt;
  return (static_cast<std::uint64_t>(bits) + 7) / 8;
}

/// Whether `bytes` holds exactly the elements that the dims promise.
bool has_raw_data_in_memory(const Tensor& tensor);

}  // namespace graphlens
