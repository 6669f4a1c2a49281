#include "core/query/tensor_reading.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "core/io/weights.h"
#include "core/ir/elements.h"

namespace graphlens {
namespace {

std::uint64_t count_of(const Tensor& tensor) {
  const auto count = element_count(tensor.dims);
  if (!count) throw_unreadable(tensor, "its shape is not valid");
  return static_cast<std::uint64_t>(*count);
}

/// Consecutive elements of a dense tensor.
struct Piece {
  const Tensor& tensor;
  std::string_view raw;
  std::uint64_t first = 0;
  std::uint64_t count = 0;

  [[nodiscard]] Element at(std::uint64_t index) const {
    if (tensor.dtype == DType::string) return std::string(tensor.strings[index]);
    return element_at(raw, tensor.dtype, index - first);
  }
};

void for_each_piece(const Model& model, const Tensor& tensor, const Task& task,
                    const std::function<void(const Piece&)>& visit) {
  const std::uint64_t total = count_of(tensor);
  if (tensor.dtype == DType::unknown) throw_unreadable(tensor, "its dtype is not known");
  if (tensor.dtype == DType::string) {
    const std::size_t stored = tensor.strings.size();
    if (stored > total || (stored < total && !tensor.repeats_last))
      throw_unreadable(tensor, "its size does not match its shape");
    visit({tensor, {}, 0, stored});
    return;
  }
  if (!has_readable_elements(tensor.dtype))
    throw_unreadable(tensor, fmt::format("elements of {} are not decoded", tensor.dtype));
  std::uint64_t done = 0;
  stream_stored_weights(model, tensor, [&](std::string_view raw) {
    // The last byte of packed elements may hold padding.
    const std::uint64_t count = std::min<std::uint64_t>(raw.size() * 8 / bits_of(tensor.dtype), total - done);
    visit({tensor, raw, done, count});
    done += count;
    task.checkpoint(static_cast<double>(done) / static_cast<double>(std::max<std::uint64_t>(total, 1)));
  });
}

/// Its long doubles hold every 64-bit integer, and the square of every double.
class Accumulator {
 public:
  explicit Accumulator(DType dtype) : dtype_(dtype) {}

  void add(const Piece& piece) {
    if (dtype_ == DType::string) return;
    for (std::uint64_t i = 0; i < piece.count; ++i) add(number_at(piece.raw, i), 1);
  }

  /// The latest number again, or else zero.
  void repeat(std::uint64_t times) { add(latest_, times); }

  void add(long double number, std::uint64_t times) {
    if (times == 0) return;
    latest_ = number;
    if (!std::isfinite(number)) {
      (std::isnan(number) ? statistics_.nans : statistics_.infinities) += times;
      return;
    }
    if (finite_ == 0) origin_ = min_ = max_ = number;
    if (number == 0) statistics_.zeros += times;
    finite_ += times;
    min_ = std::min(min_, number);
    max_ = std::max(max_, number);
    const long double offset = number - origin_;
    sum_ += offset * times;
    squares_ += offset * offset * times;
  }

  std::optional<TensorStatistics> finish() {
    if (dtype_ == DType::string) return std::nullopt;
    if (finite_ == 0) return statistics_;
    const long double mean = sum_ / finite_;
    statistics_.min = element_of(min_);
    statistics_.max = element_of(max_);
    statistics_.mean = static_cast<double>(origin_ + mean);
    statistics_.deviation =
        static_cast<double>(std::sqrt(std::max(0.0L, (squares_ / finite_) - (mean * mean))));
    return statistics_;
  }

 private:
  [[nodiscard]] bool is_whole() const {
    return is_integer(storage_of(dtype_)) || dtype_ == DType::boolean || dtype_ == DType::uint1;
  }

  [[nodiscard]] long double number_at(std::string_view raw, std::size_t index) const {
    if (!is_whole() && !is_complex(dtype_)) return real_at(raw, dtype_, index);
    if (dtype_ == DType::uint64) return static_cast<std::uint64_t>(integer_at(raw, dtype_, index));
    if (is_whole()) return integer_at(raw, dtype_, index);
    return std::abs(std::get<std::complex<double>>(element_at(raw, dtype_, index)));
  }

  [[nodiscard]] Element element_of(long double number) const {
    if (dtype_ == DType::uint64) return static_cast<std::uint64_t>(number);
    if (is_whole()) return static_cast<std::int64_t>(number);
    return static_cast<double>(number);
  }

  DType dtype_;
  TensorStatistics statistics_;
  std::uint64_t finite_ = 0;
  /// Sums are taken around the first number, so that a large mean does not swamp a small spread.
  long double origin_ = 0;
  long double latest_ = 0;
  long double sum_ = 0;
  long double squares_ = 0;
  long double min_ = 0;
  long double max_ = 0;
};

struct Window {
  std::uint64_t begin;
  std::uint64_t end;
};

Element zero_of(DType dtype) {
  if (dtype == DType::string) return std::string();
  return element_at(std::string(sizeof(std::complex<double>), '\0'), dtype, 0);
}

TensorReading read_dense(const Model& model, const Tensor& tensor, Window window, const Task& task) {
  TensorReading reading;
  Accumulator accumulator(tensor.dtype);
  std::uint64_t stored = 0;
  std::optional<Element> last;
  for_each_piece(model, tensor, task, [&](const Piece& piece) {
    accumulator.add(piece);
    stored += piece.count;
    if (piece.count > 0) last = piece.at(stored - 1);
    const std::uint64_t end = std::min(window.end, piece.first + piece.count);
    for (std::uint64_t i = std::max(window.begin, piece.first); i < end; ++i)
      reading.values.push_back(piece.at(i));
  });
  accumulator.repeat(count_of(tensor) - stored);
  reading.values.resize(window.end - window.begin, last.value_or(zero_of(tensor.dtype)));
  reading.statistics = accumulator.finish();
  return reading;
}

/// For each stored value that lies in the window, its place there.
std::map<std::uint64_t, std::uint64_t> places_in(const Model& model, const Tensor& tensor, Window window,
                                                 const Task& task) {
  const Tensor& indices = *tensor.sparse->indices;
  const auto total = static_cast<std::int64_t>(count_of(tensor));
  // An index is one number into the flat tensor, or one for each dimension.
  const std::span<const std::int64_t> sizes = indices.dims.size() == 2 ? tensor.dims : std::span(&total, 1);
  if (!is_integer(indices.dtype) || count_of(indices) != count_of(*tensor.sparse->values) * sizes.size()) {
    throw_unreadable(tensor, "its indices do not match its values");
  }
  std::map<std::uint64_t, std::uint64_t> places;
  std::uint64_t flat = 0;
  for_each_piece(model, indices, task, [&](const Piece& piece) {
    for (std::uint64_t i = piece.first; i < piece.first + piece.count; ++i) {
      const std::size_t axis = i % sizes.size();
      const auto coordinate =
          static_cast<std::uint64_t>(integer_at(piece.raw, indices.dtype, i - piece.first));
      const auto size = static_cast<std::uint64_t>(sizes[axis]);
      if (coordinate >= size) throw_unreadable(tensor, "an index lies outside its shape");
      flat = (axis == 0 ? 0 : flat * size) + coordinate;
      if (axis + 1 == sizes.size() && flat >= window.begin && flat < window.end) {
        places.emplace(i / sizes.size(), flat - window.begin);
      }
    }
  });
  return places;
}

TensorReading read_sparse(const Model& model, const Tensor& tensor, Window window, const Task& task) {
  const Tensor* stored = tensor.sparse->values;
  if (stored == nullptr || tensor.sparse->indices == nullptr)
    throw_unreadable(tensor, "it lacks values or indices");
  if (stored->dtype == DType::unknown) throw_unreadable(tensor, "its dtype is not known");
  const auto places = places_in(model, tensor, window, task);

  TensorReading reading{std::vector(window.end - window.begin, zero_of(stored->dtype))};
  Accumulator accumulator(stored->dtype);
  auto next = places.begin();
  for_each_piece(model, *stored, task, [&](const Piece& piece) {
    accumulator.add(piece);
    for (; next != places.end() && next->first < piece.first + piece.count; ++next) {
      reading.values[next->second] = piece.at(next->first);
    }
  });
  accumulator.add(0, count_of(tensor) - std::min(count_of(tensor), count_of(*stored)));
  reading.statistics = accumulator.finish();
  return reading;
}

}  // namespace

TensorReading read_tensor(const Model& model, const Tensor& tensor, std::uint64_t offset, std::uint64_t limit,
                          const Task& task) {
  const std::uint64_t total = count_of(tensor);
  const std::uint64_t begin = std::min(offset, total);
  const Window window{begin, begin + std::min(limit, total - begin)};
  return tensor.sparse != nullptr ? read_sparse(model, tensor, window, task)
                                  : read_dense(model, tensor, window, task);
}

}  // namespace graphlens
