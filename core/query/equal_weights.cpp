#include "core/query/equal_weights.h"

#include <algorithm>
#include <cstring>
#include <map>
#include <optional>
#include <ranges>
#include <string>

#include "core/io/weights.h"
#include "core/query/weight.h"
#include "core/support/hash.h"

namespace graphlens {
namespace {

/// Packed elements count by the byte.
std::size_t unit_of(const Tensor& tensor) { return std::max(1U, bits_of(tensor.dtype) / 8); }

bool is_transposable(const Tensor& tensor) {
  return tensor.dims.size() == 2 && bits_of(tensor.dtype) % 8 == 0;
}

/// Whether `other` is the transpose of `matrix`, which holds `data`.
bool holds_transpose(const Tensor& matrix, std::string_view data, std::string_view other) {
  constexpr std::size_t tile = 64;
  const std::size_t unit = unit_of(matrix);
  const auto rows = static_cast<std::size_t>(matrix.dims[0]);
  const auto columns = static_cast<std::size_t>(matrix.dims[1]);
  for (std::size_t start = 0; start < columns; start += tile) {
    for (std::size_t row = 0; row < rows; ++row) {
      for (std::size_t column = start; column < std::min(start + tile, columns); ++column) {
        if (std::memcmp(&data[((row * columns) + column) * unit], &other[((column * rows) + row) * unit],
                        unit) != 0)
          return false;
      }
    }
  }
  return true;
}

class EqualWeightSearch {
 public:
  EqualWeightSearch(const Index& index, const Task& task) : index_(index), task_(task) {}

  std::vector<EqualWeights> run(std::uint64_t least_bytes) {
    std::map<std::pair<DType, std::vector<std::int64_t>>, Weights> by_type;
    for (const ValueId value : index_.values()) {
      const std::optional<Weight> weight = Weight::of(index_, value);
      if (!weight || weight->bytes() < std::max<std::uint64_t>(least_bytes, 1)) continue;
      const Tensor tensor = weight->tensor();
      if (tensor.sparse != nullptr || !raw_size(tensor) ||
          (tensor.repeats_last && tensor.place == DataPlace::memory && !has_raw_data_in_memory(tensor)))
        continue;
      std::vector dims(std::from_range, tensor.dims);
      if (is_transposable(tensor)) std::ranges::sort(dims);
      by_type[{tensor.dtype, std::move(dims)}].push_back(*weight);
    }
    for (const Weights& of_one_type : std::views::values(by_type)) {
      for (const Weights& starting_alike : split(of_one_type, &EqualWeightSearch::hash_of_start)) {
        for (Weights& alike : split(starting_alike, &EqualWeightSearch::hash_in_any_order))
          compare(std::move(alike));
      }
    }
    std::ranges::sort(found_, {}, &EqualWeights::first);
    return std::move(found_);
  }

  [[nodiscard]] std::size_t unreadable() const { return unreadable_; }

 private:
  using Weights = std::vector<Weight>;

  /// Into the groups of two or more that have one hash.
  std::vector<Weights> split(const Weights& weights,
                             std::uint64_t (EqualWeightSearch::*hash)(const Tensor&) const) {
    if (weights.size() < 2) return {};
    std::map<std::uint64_t, Weights> by_hash;
    for (const Weight& weight : weights) {
      task_.throw_if_cancelled();
      try {
        const std::uint64_t key = (this->*hash)(weight.tensor());
        by_hash[key].push_back(weight);
      } catch (const FileChanged&) {
        throw;
      } catch (const IoError&) {
        ++unreadable_;
      }
    }
    std::erase_if(by_hash, [](const auto& entry) { return entry.second.size() < 2; });
    return {std::from_range, std::views::values(by_hash)};
  }

  /// Of the first elements of the diagonal, which a transpose leaves in place.
  [[nodiscard]] std::uint64_t hash_of_start(const Tensor& tensor) const {
    struct Enough : std::exception {};
    constexpr std::int64_t wanted = 8;
    const std::size_t unit = unit_of(tensor);
    std::string start;
    // A diagonal of long rows does not lie within the first piece.
    const bool is_matrix = is_transposable(tensor);
    const std::int64_t count =
        is_matrix
            ? (std::ranges::max(tensor.dims) > 4096 ? 1 : std::min(wanted, std::ranges::min(tensor.dims)))
            : wanted;
    const std::size_t stride = unit * (is_matrix ? static_cast<std::size_t>(tensor.dims[1]) + 1 : 1);
    try {
      stream_weights(index_.model(), tensor, [&](std::string_view piece) {
        for (std::size_t i = 0; std::cmp_less(i, count) && i * stride < piece.size(); ++i)
          start += piece.substr(i * stride, unit);
        throw Enough();
      });
    } catch (const Enough&) {
      return hash_bytes(start);
    }
    return 0;
  }

  [[nodiscard]] std::uint64_t hash_in_any_order(const Tensor& tensor) const {
    const std::size_t unit = std::min(unit_of(tensor), sizeof(std::uint64_t));
    std::uint64_t sum = 0;
    stream_weights(index_.model(), tensor, [&](std::string_view piece) {
      task_.throw_if_cancelled();
      for (std::size_t at = 0; at + unit <= piece.size(); at += unit) {
        std::uint64_t element = 0;
        std::memcpy(&element, &piece[at], unit);
        sum += hash_mix(0, element);
      }
    });
    return sum;
  }

  void compare(Weights weights) {
    while (weights.size() > 1) {
      const Weight first = weights.front();
      const Tensor tensor = first.tensor();
      const std::string data = read_weights(index_.model(), tensor);
      EqualWeights equal{first.value()};
      Weights others;
      for (const Weight& weight : weights | std::views::drop(1)) {
        task_.throw_if_cancelled();
        const Tensor other = weight.tensor();
        const std::string other_data = read_weights(index_.model(), other);
        if (std::ranges::equal(tensor.dims, other.dims) && data == other_data) {
          equal.copies.emplace_back(weight.value(), false);
        } else if (is_transposable(tensor) && tensor.dims[0] == other.dims[1] &&
                   holds_transpose(tensor, data, other_data)) {
          equal.copies.emplace_back(weight.value(), true);
        } else {
          others.push_back(weight);
        }
      }
      if (!equal.copies.empty()) found_.push_back(std::move(equal));
      weights = std::move(others);
    }
  }

  const Index& index_;
  const Task& task_;
  std::vector<EqualWeights> found_;
  std::size_t unreadable_ = 0;
};

}  // namespace

std::vector<EqualWeights> find_equal_weights(const Index& index, std::uint64_t least_bytes, const Task& task,
                                             std::size_t* unreadable) {
  EqualWeightSearch search(index, task);
  std::vector<EqualWeights> found = search.run(least_bytes);
  if (unreadable != nullptr) *unreadable = search.unreadable();
  return found;
}

}  // namespace graphlens
