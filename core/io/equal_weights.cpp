#include "core/io/equal_weights.h"

#include <algorithm>
#include <cstring>
#include <functional>
#include <optional>
#include <string>
#include <unordered_map>

#include "core/io/weights.h"
#include "core/support/hash.h"

namespace graphlens {
namespace {

constexpr std::uint64_t head_bytes = 1U << 16U;

class WeightComparer {
 public:
  WeightComparer(const Model& model, const Task& task) : model_(&model), task_(&task) {}

  /// A range of the raw data.
  [[nodiscard]] std::string part(const Tensor& tensor, std::uint64_t start, std::uint64_t size) const {
    std::string bytes;
    bytes.reserve(std::min(size, *raw_size(tensor) - start));
    scan(tensor, [&](std::uint64_t offset, std::string_view piece) {
      if (offset + piece.size() > start)
        bytes += piece.substr(start - std::min(start, offset), size - bytes.size());
      return bytes.size() < size;
    });
    return bytes;
  }

  /// Holds a band of `a` at a time, and streams `b` past it.
  [[nodiscard]] bool are_equal(const Tensor& a, const Tensor& b, bool is_transposed) const {
    constexpr std::uint64_t most_bands = 8;
    constexpr std::uint64_t ample_bytes = 32U << 20U;
    const std::uint64_t total = *raw_size(a);
    const std::uint64_t unit = is_transposed ? total / a.dims[0] : 1;
    // Most that differ do so early on.
    std::uint64_t wanted = head_bytes;
    for (std::uint64_t start = 0; start < total; wanted = std::max(ample_bytes, total / most_bands)) {
      const std::string band = part(a, start, ((wanted / unit) + 1) * unit);
      if (is_transposed ? !has_columns(b, start / unit, band) : !has_range(b, start, band)) return false;
      start += band.size();
    }
    return true;
  }

 private:
  struct Enough {};

  /// Until `take` returns false.
  void scan(const Tensor& tensor, const std::function<bool(std::uint64_t, std::string_view)>& take) const
      try {
    std::uint64_t offset = 0;
    stream_weights(*model_, tensor, [&](std::string_view piece) {
      task_->throw_if_cancelled();
      if (!take(offset, piece)) throw Enough();
      offset += piece.size();
    });
  } catch (const Enough&) {
    return;
  }

  [[nodiscard]] bool has_range(const Tensor& tensor, std::uint64_t start, std::string_view rest) const {
    scan(tensor, [&](std::uint64_t offset, std::string_view piece) {
      if (offset + piece.size() <= start) return true;
      piece = piece.substr(start - std::min(start, offset), rest.size());
      if (!rest.starts_with(piece)) return false;
      rest.remove_prefix(piece.size());
      return !rest.empty();
    });
    return rest.empty();
  }

  /// Whether the matrix has the rows of `band` as its columns, from `first` on.
  [[nodiscard]] bool has_columns(const Tensor& matrix, std::uint64_t first, std::string_view band) const {
    const std::uint64_t width = bits_of(matrix.dtype) / 8;
    const auto rows = static_cast<std::uint64_t>(matrix.dims[0]);
    const auto columns = static_cast<std::uint64_t>(matrix.dims[1]);
    const std::uint64_t count = band.size() / width / rows;
    bool agrees = true;
    scan(matrix, [&](std::uint64_t offset, std::string_view piece) {
      const std::uint64_t begin = offset / width;
      const std::uint64_t end = begin + (piece.size() / width);
      for (std::uint64_t row = begin / columns; agrees && row * columns < end; ++row) {
        const std::uint64_t from = (row * columns) + first;
        for (std::uint64_t at = std::max(from, begin); agrees && at < std::min(from + count, end); ++at)
          agrees = std::memcmp(&piece[(at - begin) * width], &band[(((at - from) * rows) + row) * width],
                               width) == 0;
      }
      return agrees;
    });
    return agrees;
  }

  const Model* model_;
  const Task* task_;
};

bool has_transposed_form(const Tensor& tensor) {
  return tensor.dims.size() == 2 && bits_of(tensor.dtype) >= 8;
}

/// Equal for a matrix and its transpose.
std::uint64_t hash_of_form(const Tensor& tensor) {
  std::vector<std::int64_t> dims(std::from_range, tensor.dims);
  if (has_transposed_form(tensor)) std::ranges::sort(dims);
  return std::ranges::fold_left(dims, static_cast<std::uint64_t>(tensor.dtype), hash_mix);
}

/// Of as much of the diagonal as the head of the matrix has, and that of its transpose too.
std::uint64_t hash_of_diagonal(const Tensor& matrix, std::string_view head) {
  const std::uint64_t width = bits_of(matrix.dtype) / 8;
  const auto [shorter, longer] = std::ranges::minmax(matrix.dims);
  std::uint64_t hash = 0;
  for (std::int64_t at = 0; at < shorter && at * (longer + 1) * width < head.size(); ++at)
    hash = hash_mix(hash, hash_bytes(head.substr(at * (matrix.dims[1] + 1) * width, width)));
  return hash;
}

class WeightMatcher {
 public:
  WeightMatcher(const Model& model, std::span<const Tensor* const> tensors, const Task& task)
      : comparer_(model, task), tensors_(tensors) {}

  /// Among the earlier ones that it has been asked about.
  WeightMatch match(std::size_t at) {
    const Tensor& tensor = *tensors_[at];
    const std::string head = comparer_.part(tensor, 0, head_bytes);
    std::vector<std::size_t>& alike = by_head_[hash_mix(hash_of_form(tensor), hash_bytes(head))];
    if (const auto first = find(alike, tensor, false)) return {*first};
    if (has_transposed_form(tensor)) {
      std::vector<std::size_t>& crossed =
          by_diagonal_[hash_mix(hash_of_form(tensor), hash_of_diagonal(tensor, head))];
      if (const auto first = find(crossed, tensor, true)) return {*first, true};
      crossed.push_back(at);
    }
    alike.push_back(at);
    return {at};
  }

 private:
  [[nodiscard]] std::optional<std::size_t> find(std::span<const std::size_t> earlier, const Tensor& tensor,
                                                bool is_transposed) const {
    std::vector<std::int64_t> dims(std::from_range, tensor.dims);
    if (is_transposed) std::ranges::reverse(dims);
    for (const std::size_t at : earlier) {
      const Tensor& other = *tensors_[at];
      if (other.dtype == tensor.dtype && std::ranges::equal(other.dims, dims) &&
          comparer_.are_equal(other, tensor, is_transposed))
        return at;
    }
    return std::nullopt;
  }

  WeightComparer comparer_;
  std::span<const Tensor* const> tensors_;
  std::unordered_map<std::uint64_t, std::vector<std::size_t>> by_head_;
  std::unordered_map<std::uint64_t, std::vector<std::size_t>> by_diagonal_;
};

}  // namespace

std::vector<WeightMatch> match_weights(const Model& model, std::span<const Tensor* const> tensors,
                                       const Task& task) {
  std::unordered_map<std::uint64_t, std::size_t> counts;
  for (const Tensor* tensor : tensors) ++counts[hash_of_form(*tensor)];
  WeightMatcher matcher(model, tensors, task);
  std::vector<WeightMatch> matches;
  for (const Tensor* tensor : tensors) {
    matches.push_back({matches.size()});
    if (counts[hash_of_form(*tensor)] == 1 || raw_size(*tensor).value_or(0) == 0) continue;
    try {
      matches.back() = matcher.match(matches.size() - 1);
    } catch (const FileChanged&) {
      throw;
    } catch (const IoError&) {
      matches.back().is_unreadable = true;
    }
  }
  return matches;
}

}  // namespace graphlens
