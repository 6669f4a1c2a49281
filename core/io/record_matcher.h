#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "core/support/hash.h"

namespace graphlens {

/// Finds, in a list of the revision before, the record that was read from the same bytes, wherever it has
/// moved. Records mostly keep their order, so the search starts after the last match, and nothing is
/// hashed until searching has cost more than that would. Bytes are always compared: a hash alone never
/// decides.
template <class Record>
class RecordMatcher {
 public:
  explicit RecordMatcher(std::span<const Record* const> before) : before_(before), is_taken_(before.size()) {}

  /// Null if there is none. Each record is given out once.
  const Record* take(std::string_view bytes) {
    if (before_.empty()) return nullptr;
    if (next_ < before_.size() && holds(next_, bytes)) return take_at(next_);
    if (steps_ < 2 * before_.size()) return search(bytes);
    if (buckets_.empty()) hash_the_rest();
    for (std::uint32_t* link = &bucket_of(bytes); *link != none;) {
      if (is_taken_[*link] != 0) {
        *link = chain_[*link];
      } else if (before_[*link]->encoded == bytes) {
        return take_at(*link);
      } else {
        link = &chain_[*link];
      }
    }
    return nullptr;
  }

  /// Takes the records after the last match into `taken`, for as long as `comes_next` accepts their bytes.
  template <class ComesNext>
  void take_run(std::vector<const Record*>& taken, ComesNext comes_next) {
    const std::size_t first = next_;
    std::size_t end = first;
    while (end < before_.size() && is_taken_[end] == 0 && comes_next(before_[end]->encoded)) ++end;
    std::ranges::fill(std::span(is_taken_).subspan(first, end - first), 1);
    taken.append_range(before_.subspan(first, end - first));
    next_ = end;
  }

 private:
  static constexpr std::uint32_t none = UINT32_MAX;

  [[nodiscard]] bool holds(std::size_t position, std::string_view bytes) const {
    return is_taken_[position] == 0 && before_[position]->encoded == bytes;
  }

  const Record* search(std::string_view bytes) {
    for (std::size_t step = 0, position = next_; step < before_.size(); ++step, ++position, ++steps_) {
      if (position == before_.size()) position = 0;
      if (holds(position, bytes)) return take_at(position);
    }
    return nullptr;
  }

  const Record* take_at(std::size_t position) {
    is_taken_[position] = 1;
    next_ = position + 1;
    return before_[position];
  }

  std::uint32_t& bucket_of(std::string_view bytes) {
    return buckets_[hash_bytes(bytes) & (buckets_.size() - 1)];
  }

  void hash_the_rest() {
    buckets_.assign(std::bit_ceil(before_.size()), none);
    chain_.resize(before_.size());
    for (auto position = static_cast<std::uint32_t>(before_.size()); position-- > 0;) {
      if (is_taken_[position] != 0) continue;
      std::uint32_t& bucket = bucket_of(before_[position]->encoded);
      chain_[position] = bucket;
      bucket = position;
    }
  }

  std::span<const Record* const> before_;
  std::vector<std::uint8_t> is_taken_;
  std::size_t next_ = 0;
  std::size_t steps_ = 0;
  std::vector<std::uint32_t> buckets_;
  std::vector<std::uint32_t> chain_;
};

}  // namespace graphlens
