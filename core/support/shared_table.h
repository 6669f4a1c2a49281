#pragma once

#include <array>
#include <cstddef>
#include <memory>
#include <vector>

#include "core/support/id.h"

namespace graphlens {

/// A table with one entry for each id. A copy shares each page with its original until it writes to that
/// page, so the table of the next revision costs only what has changed. The original must live, unchanged,
/// for as long as the copy is written to.
template <class IdType, class T>
class SharedTable {
 public:
  SharedTable() = default;
  explicit SharedTable(std::size_t size) { grow_to(size); }

  /// The new entries are default ones.
  void grow_to(std::size_t size) {
    if (size > pages_.size() * page_size) pages_.resize((size + page_size - 1) / page_size, new_page({}));
    size_ = size;
  }
  IdType add() {
    grow_to(size_ + 1);
    return IdType(size_ - 1);
  }

  const T& operator[](IdType id) const { return (*pages_[id.index() / page_size])[id.index() % page_size]; }
  T& edit(IdType id) {
    std::shared_ptr<Page>& page = pages_[id.index() / page_size];
    if (page.use_count() > 1) [[unlikely]]
      page = new_page(*page);
    return (*page)[id.index() % page_size];
  }
  /// Leaves the page shared if the entry has that value already.
  void set(IdType id, const T& value) {
    if ((*this)[id] != value) edit(id) = value;
  }

  [[nodiscard]] std::size_t size() const { return size_; }
  /// Shared pages count too.
  [[nodiscard]] std::size_t bytes() const { return pages_.size() * sizeof(Page); }
  [[nodiscard]] IdRange<IdType> ids() const { return {0, size_}; }

 private:
  static constexpr std::size_t page_size = 256;
  using Page = std::array<T, page_size>;

  /// Not `make_shared`: with its count of owners in the same block, a page would be just too large for one of
  /// the allocator's sizes.
  [[gnu::noinline]] static std::shared_ptr<Page> new_page(const Page& like) {
    return std::make_unique<Page>(like);
  }

  std::vector<std::shared_ptr<Page>> pages_;
  std::size_t size_ = 0;
};

}  // namespace graphlens
