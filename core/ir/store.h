#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <new>
#include <span>
#include <string_view>
#include <type_traits>
#include <vector>

#include "core/ir/graph.h"
#include "core/ir/name.h"
#include "core/ir/name_table.h"

namespace graphlens {

/// Owns the names and records that a model points to. It only grows, and one thread writes it.
class Store {
 public:
  Store();

  /// A store that shares everything in this one, and adds its own beside it. This one must not grow
  /// afterwards.
  [[nodiscard]] Store fork() const;

  Name intern(std::string_view text) { return intern(text, /*is_stored=*/false); }
  /// For a text that lies in this store already, as within a record's bytes. It is not copied.
  Name intern_stored(std::string_view text) { return intern(text, /*is_stored=*/true); }
  /// The empty name if `text` was never interned.
  [[nodiscard]] Name find(std::string_view text) const;
  /// Avoids rehashing while about this many names are added.
  void expect_names(std::size_t count);
  /// In a large model each new name misses the processor's cache, unless it is asked for early.
  void prefetch_name(std::uint32_t hash) const { names_->prefetch(hash); }
  static std::uint32_t hash_of_name(std::string_view text);

  /// Spans in the record must already point into this store.
  const Node* add(Node node);
  const Graph* add(Graph graph);
  template <class Record>
    requires std::is_trivially_destructible_v<Record>
  const Record* add(const Record& record) {
    const Pool pool = std::is_same_v<Record, Tensor> ? Pool::tensors : Pool::others;
    return new (allocate(pool, sizeof(Record), alignof(Record))) Record(record);
  }

  template <class Items, class T = typename Items::value_type>
    requires std::is_trivially_destructible_v<T>
  std::span<const T> copy(const Items& items) {
    if (items.empty()) return {};
    const Pool pool = std::is_same_v<T, Name> ? Pool::name_lists : Pool::others;
    T* first = static_cast<T*>(allocate(pool, items.size() * sizeof(T), alignof(T)));
    std::uninitialized_copy(items.begin(), items.end(), first);
    return {first, items.size()};
  }
  std::string_view copy_text(std::string_view text);
  /// For the caller to fill, on any thread.
  std::span<char> allocate_text(std::size_t size);

  [[nodiscard]] std::uint32_t name_count() const { return name_count_; }
  [[nodiscard]] std::uint32_t node_count() const { return node_count_; }
  /// All that is kept alive, shared or not.
  [[nodiscard]] std::size_t bytes() const;

  Store(Store&&) noexcept = default;
  Store& operator=(Store&&) noexcept = default;
  Store(const Store&) = delete;
  Store& operator=(const Store&) = delete;
  ~Store() = default;

 private:
  struct Arena;
  /// Like things lie together, so that a sweep over all nodes, or all names, reads memory in order.
  enum class Pool : std::uint8_t { nodes, tensors, names, name_lists, texts, others };

  void* allocate(Pool pool, std::size_t size, std::size_t alignment);
  Name intern(std::string_view text, bool is_stored);

  std::shared_ptr<Arena> arena_;
  std::vector<std::shared_ptr<const Arena>> inherited_;
  /// The first store's table, which forks share; each copies only the few names added since.
  std::shared_ptr<const NameTable> base_names_;
  std::shared_ptr<NameTable> names_;
  std::uint32_t name_count_ = 1;
  std::uint32_t node_count_ = 0;
};

}  // namespace graphlens
