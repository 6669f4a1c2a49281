#include "core/ir/tensor.h"

#include <algorithm>

namespace graphlens {

std::optional<std::int64_t> element_count(std::span<const std::int64_t> dims) {
  if (std::ranges::any_of(dims, [](std::int64_t dim) { return dim < 0; })) return std::nullopt;
  if (std::ranges::contains(dims, 0)) return 0;
  std::int64_t count = 1;
  for (const std::int64_t dim : dims) {
    if (__builtin_mul_overflow(count, dim, &count)) return std::nullopt;
  }
  return count;
}

std::optional<std::uint64_t> raw_size(const Tensor& tensor) {
  const auto count = element_count(tensor.dims);
  const std::int64_t element_bits = bits_of(tensor.dtype);
  std::int64_t bits = 0;
  if (!count || element_bits == 0 || __builtin_mul_overflow(*count, element_bits, &bits)) return std::nullopt;
  return (static_cast<std::uint64_t>(bits) + 7) / 8;
}

bool has_raw_data_in_memory(const Tensor& tensor) {
  return (tensor.place == DataPlace::memory || tensor.place == DataPlace::external_file) &&
         tensor.sparse == nullptr && raw_size(tensor) == tensor.bytes.size();
}

}  // namespace graphlens
