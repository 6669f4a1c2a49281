#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "core/analysis/analysis.h"

namespace graphlens::diff {

/// Tensors up to this size are always compared. A larger one that a pass left in memory is not, so that a
/// preview gives the same diff as the written file.
constexpr std::uint64_t largest_small_tensor = 1024;

/// One of the two models, with hashes of its contents that mean the same in both.
class Side {
 public:
  explicit Side(const Analysis& analysis);

  /// Streams every tensor that is not small and in memory. Returns why one could not be read, or nothing.
  std::string read_weights(const Task& task);

  [[nodiscard]] const Analysis& analysis() const { return *analysis_; }
  [[nodiscard]] const Index& index() const { return analysis_->index(); }

  /// A hash of the elements; nothing if they were not read.
  [[nodiscard]] std::optional<std::uint64_t> digest(const Tensor& tensor) const;
  [[nodiscard]] bool has_digest(const Tensor& tensor) const;
  /// A hash of the attribute's value, without the data of tensors and without subgraphs.
  [[nodiscard]] static std::uint64_t attribute_hash(const Attribute& attribute);

  /// The type without the symbols that no input of the model has, since exporters number those.
  [[nodiscard]] Type without_inner_symbols(Type type) const;
  /// Parallel to the graph's initializers.
  [[nodiscard]] std::vector<ValueId> weights_of(GraphId graph) const;

 private:
  const Analysis* analysis_;
  std::unordered_map<const Tensor*, std::uint64_t> streamed_;
  /// Sorted.
  std::vector<std::string> input_symbols_;
};

/// Of dtype and dims.
std::uint64_t type_hash(const Tensor& tensor);
bool same_op(const Node& a, const Node& b);
/// Across two models, which may or may not share their names.
inline bool same_name(Name a, Name b) { return a == b || a == b.text(); }

/// The old model and the new.
struct Sides {
  Side before;
  Side after;

  /// In type, or in data that was read on both sides.
  [[nodiscard]] bool differ(const Tensor& old_tensor, const Tensor& new_tensor) const;
  /// Subgraphs aside.
  [[nodiscard]] bool differ(const Attribute& old_attribute, const Attribute& new_attribute) const;
  [[nodiscard]] bool differ(const Type& old_type, const Type& new_type) const;
};

}  // namespace graphlens::diff
