#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <utility>
#include <vector>

namespace graphlens {

/// A dense index that cannot be mixed up with an index of another kind. A default one names nothing.
template <class Tag>
class Id {
 public:
  constexpr Id() = default;
  constexpr explicit Id(std::size_t index) : index_(static_cast<std::uint32_t>(index)) {}

  [[nodiscard]] constexpr std::uint32_t index() const { return index_; }
  constexpr explicit operator bool() const { return index_ != none; }
  constexpr auto operator<=>(const Id&) const = default;

 private:
  static constexpr std::uint32_t none = std::numeric_limits<std::uint32_t>::max();
  std::uint32_t index_ = none;
};

/// Consecutive ids.
template <class IdType>
class IdRange {
 public:
  class Iterator {
   public:
    using value_type = IdType;
    using difference_type = std::ptrdiff_t;

    Iterator() = default;
    explicit Iterator(std::uint32_t index) : index_(index) {}
    IdType operator*() const { return IdType(index_); }
    Iterator& operator++() {
      ++index_;
      return *this;
    }
    Iterator operator++(int) { return Iterator(index_++); }
    bool operator==(const Iterator&) const = default;

   private:
    std::uint32_t index_ = 0;
  };

  IdRange() = default;
  IdRange(std::size_t first, std::size_t count)
      : first_(static_cast<std::uint32_t>(first)), count_(static_cast<std::uint32_t>(count)) {}

  [[nodiscard]] Iterator begin() const { return Iterator(first_); }
  [[nodiscard]] Iterator end() const { return Iterator(first_ + count_); }
  [[nodiscard]] std::size_t size() const { return count_; }
  [[nodiscard]] bool empty() const { return count_ == 0; }
  [[nodiscard]] bool contains(IdType id) const { return id.index() - first_ < count_; }
  [[nodiscard]] std::uint32_t position_of(IdType id) const { return id.index() - first_; }
  IdType operator[](std::size_t position) const { return IdType(first_ + position); }

 private:
  std::uint32_t first_ = 0;
  std::uint32_t count_ = 0;
};

/// A flat table with one entry for each id.
template <class IdType, class T>
class IdVector {
 public:
  IdVector() = default;
  explicit IdVector(std::size_t size, const T& value = T()) : items_(size, value) {}

  IdType add(T item) {
    items_.push_back(std::move(item));
    return IdType(items_.size() - 1);
  }
  void reserve(std::size_t size) { items_.reserve(size); }

  decltype(auto) operator[](IdType id) { return items_[id.index()]; }
  decltype(auto) operator[](IdType id) const { return items_[id.index()]; }
  [[nodiscard]] std::size_t size() const { return items_.size(); }
  [[nodiscard]] std::size_t bytes() const { return items_.capacity() * sizeof(T); }
  [[nodiscard]] IdRange<IdType> ids() const { return {0, items_.size()}; }

 private:
  std::vector<T> items_;
};

}  // namespace graphlens
