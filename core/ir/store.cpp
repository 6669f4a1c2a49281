#include "core/ir/store.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <forward_list>
#include <utility>

#include "core/support/hash.h"
#include "core/support/limit_error.h"
#include "core/support/limits.h"

namespace graphlens {
namespace {

constexpr std::size_t longest_name = 65'536;

[[noreturn]] void refuse_long_name(std::string_view text) {
  constexpr std::size_t shown = 40;
  throw LimitError(fmt::format("the name '{}...' has {} bytes, which is past the limit of {}",
                               text.substr(0, shown), text.size(), longest_name));
}

[[noreturn]] void refuse_further_nodes() {
  throw LimitError(fmt::format("the model has more nodes than the limit of {}", limits::nodes));
}

/// Unlike those of `std::pmr::monotonic_buffer_resource`, its chunks have few sizes and stop growing: with
/// huge pages, each size in use costs megabytes.
class BumpAllocator {
 public:
  void* allocate(std::size_t size, std::size_t alignment) {
    if (std::align(alignment, size, next_, room_) == nullptr) {
      constexpr std::size_t largest_chunk = 1UZ << 20U;
      room_ = std::max(size, std::exchange(chunk_size_, std::min(16 * chunk_size_, largest_chunk)));
      // NOLINTNEXTLINE(*-avoid-c-arrays): left uninitialised.
      next_ = chunks_.emplace_back(std::make_unique_for_overwrite<std::byte[]>(room_)).get();
    }
    room_ -= size;
    return std::exchange(next_, static_cast<std::byte*>(next_) + size);
  }

 private:
  std::vector<std::unique_ptr<std::byte[]>> chunks_;  // NOLINT(*-avoid-c-arrays)
  void* next_ = nullptr;
  std::size_t room_ = 0;
  std::size_t chunk_size_ = 256;
};

}  // namespace

struct Store::Arena {
  std::array<BumpAllocator, std::to_underlying(Pool::others) + 1> pools;
  std::forward_list<Graph> graphs;
  std::size_t bytes = 0;
  std::size_t node_count = 0;
};

Store::Store() : arena_(std::make_shared<Arena>()), names_(std::make_shared<NameTable>()) {}

Store Store::fork() const {
  Store child;
  child.inherited_ = inherited_;
  if (arena_->bytes > 0) child.inherited_.push_back(arena_);
  child.base_names_ = base_names_ ? base_names_ : names_;
  if (base_names_) *child.names_ = *names_;
  child.name_count_ = name_count_;
  child.node_count_ = node_count_;
  return child;
}

std::uint32_t Store::hash_of_name(std::string_view text) {
  return static_cast<std::uint32_t>(hash_bytes(text));
}

Name Store::intern(std::string_view text, bool is_stored) {
  if (text.empty()) return {};
  const std::uint32_t hash = hash_of_name(text);
  if (base_names_) {
    if (const Name known = base_names_->find(text, hash); !known.empty()) return known;
  }
  if (const Name known = names_->find(text, hash); !known.empty()) return known;
  if (text.size() > longest_name) refuse_long_name(text);

  const auto* entry = new (allocate(Pool::names, sizeof(Name::Entry), alignof(Name::Entry))) Name::Entry{
      &(is_stored ? text : copy_text(text)).front(), name_count_++, static_cast<std::uint32_t>(text.size())};
  names_->insert(Name(entry), hash);
  return Name(entry);
}

Name Store::find(std::string_view text) const {
  const std::uint32_t hash = hash_of_name(text);
  const Name own = names_->find(text, hash);
  return own.empty() && base_names_ ? base_names_->find(text, hash) : own;
}

void Store::expect_names(std::size_t count) { names_->reserve(count); }

const Node* Store::add(Node node) {
  // Inherited nodes do not count: they may be ones that a save or a pass has replaced.
  if (++arena_->node_count > limits::nodes) refuse_further_nodes();
  node.serial = node_count_++;
  node.has_subgraphs = node.names_functions = node.has_references = false;
  for (const Attribute& attribute : node.attributes) {
    node.has_subgraphs |= !attribute.graphs().empty();
    node.names_functions |= attribute.type.kind == AttributeKind::function;
    node.has_references |= !attribute.reference.empty();
  }
  return new (allocate(Pool::nodes, sizeof(Node), alignof(Node))) Node(node);
}

const Graph* Store::add(Graph graph) {
  const std::size_t entries = graph.nodes.size() + graph.initializers.size() + graph.declarations.size();
  arena_->bytes += sizeof(Graph) + (entries * sizeof(void*));
  return &arena_->graphs.emplace_front(std::move(graph));
}

std::string_view Store::copy_text(std::string_view text) {
  if (text.empty()) return {};
  char* const first = allocate_text(text.size()).data();
  return {first, text.copy(first, text.size())};
}

std::span<char> Store::allocate_text(std::size_t size) {
  return {static_cast<char*>(allocate(Pool::texts, size, 1)), size};
}

std::size_t Store::bytes() const {
  std::size_t total = arena_->bytes + names_->bytes() + (base_names_ ? base_names_->bytes() : 0);
  // However little a save has changed, its arena holds a chunk for each pool.
  constexpr std::size_t bytes_beside_records = 4096;
  for (const auto& arena : inherited_) total += arena->bytes + bytes_beside_records;
  return total;
}

void* Store::allocate(Pool pool, std::size_t size, std::size_t alignment) {
  arena_->bytes += size;
  return arena_->pools[std::to_underlying(pool)].allocate(size, alignment);
}

}  // namespace graphlens
