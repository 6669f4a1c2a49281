#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/analysis/inference.h"
#include "core/ir/node.h"
#include "core/types/fact.h"

namespace graphlens {

/// Remembers the outputs of faultless nodes, since layers repeat. It is a cache of fixed size, and keeps a
/// result only when its key comes a second time, so a model in which nothing repeats pays little for it. Keys
/// are compared whole: a hash alone never decides.
class Memo {
 public:
  struct Key {
    /// The schema, or the function.
    const void* op;
    std::span<const Name> outputs;
    std::span<const Attribute> attributes;
    std::span<const FactPtr> inputs;
  };

  struct Result {
    std::vector<FactPtr> outputs;
    Requirements requirements;
    bool assumes_nonempty = false;
  };

  struct Entry {
    std::uint64_t hash = 0;
    const void* op = nullptr;
    std::span<const Name> output_names;
    std::vector<Attribute> attributes;
    std::vector<FactPtr> inputs;
    Result result;
  };

  explicit Memo(std::size_t node_count);

  /// 0 if the key cannot be remembered: graphs, sparse tensors and the like are not compared.
  static std::uint64_t hash_of(const Key& key);
  /// Null if it is not there. Valid until the next `remember`.
  [[nodiscard]] const Result* find(const Key& key, std::uint64_t hash) const;
  void remember(const Key& key, std::uint64_t hash, const Result& result);

  /// Alike tensors get the very same fact, which spares an allocation and makes keys compare by address.
  FactPtr fact_of(const Tensor& tensor);

 private:
  struct TensorEntry {
    std::uint64_t hash = 0;
    const Tensor* tensor = nullptr;
    FactPtr fact;
  };

  /// For each entry, the hash that came last. It is small enough to stay in the processor's cache.
  std::vector<std::uint64_t> last_seen_;
  std::vector<Entry> entries_;
  std::vector<TensorEntry> tensors_;
};

}  // namespace graphlens
