#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <utility>

namespace graphlens {

/// Shared ownership of an immutable object, like `std::shared_ptr<const T>` in half the size. It is for
/// what a model holds by the hundred thousand. Copying and destroying one work on an incomplete `T`.
template <class T>
class RefPtr {
 public:
  RefPtr() = default;
  RefPtr(std::nullptr_t) {}  // NOLINT(*-explicit-*)
  static RefPtr make(T value) {
    RefPtr made;
    made.count_ = new Block(std::move(value));
    return made;
  }

  RefPtr(const RefPtr& other) noexcept : count_(other.count_) {
    if (count_ != nullptr) count_->owners.fetch_add(1, std::memory_order_relaxed);
  }
  RefPtr(RefPtr&& other) noexcept : count_(std::exchange(other.count_, nullptr)) {}
  RefPtr& operator=(RefPtr other) noexcept {
    std::swap(count_, other.count_);
    return *this;
  }
  ~RefPtr() {
    if (count_ != nullptr && count_->owners.fetch_sub(1, std::memory_order_acq_rel) == 1) delete count_;
  }

  [[nodiscard]] const T* get() const { return count_ != nullptr ? &**this : nullptr; }
  const T& operator*() const { return static_cast<const Block*>(count_)->value; }
  const T* operator->() const { return &**this; }
  explicit operator bool() const { return count_ != nullptr; }
  bool operator==(const RefPtr&) const = default;
  [[nodiscard]] std::size_t use_count() const { return count_ != nullptr ? count_->owners.load() : 0; }

 private:
  struct Count {
    virtual ~Count() = default;
    std::atomic<std::uint32_t> owners = 1;
  };
  struct Block final : Count {
    explicit Block(T&& given) : value(std::move(given)) {}
    T value;
  };

  Count* count_ = nullptr;
};

}  // namespace graphlens
