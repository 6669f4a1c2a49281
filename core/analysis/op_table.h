#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <unordered_map>
#include <vector>

#include "core/index/index.h"
#include "core/ops/dialect.h"

namespace graphlens {

/// What an op's name means where it stands.
struct ResolvedOp {
  const OpSchema* schema = nullptr;
  const Function* callee = nullptr;
  std::int64_t version = 0;
  bool version_is_guess = false;
  /// The user has declared an op that the format has too.
  bool is_redeclared = false;
  std::optional<OpProblem> problem;

  /// Such a schema still yields outputs, but a node is not faulted for breaking it.
  [[nodiscard]] bool schema_is_guess() const {
    return schema != nullptr && (version_is_guess || (problem && problem->severity == Severity::error));
  }
};

/// The meaning of each node's op, and how the model's functions call each other.
class OpTable {
 public:
  /// `earlier` may be null, and only saves work.
  OpTable(const Index& index, std::span<const OpSchema> custom_ops, const OpTable* earlier);

  const ResolvedOp& operator[](NodeId node) const { return ops_[by_node_[node]]; }
  [[nodiscard]] bool has_problems() const { return has_problems_; }
  /// See `Analysis::first_uses_of_ops`.
  [[nodiscard]] std::span<const NodeId> first_uses() const { return first_uses_; }

  /// Null if the default domain has none of that name.
  [[nodiscard]] const Function* function_named(Name name) const;
  /// Calls `visit` with each function of the model that the attributes name, at any depth, and with what is
  /// passed to it.
  void for_each_named_function(
      std::span<const Attribute> attributes,
      const std::function<void(const Function&, std::span<const Attribute>)>& visit) const;
  /// See `Analysis::called_once`.
  [[nodiscard]] const Function* called_once(NodeId id, const Node& node) const;

  /// Callees before their callers.
  [[nodiscard]] std::span<const Function* const> functions() const { return ordered_functions_; }
  /// Each set of functions that call each other, in the model's order.
  [[nodiscard]] std::span<const std::vector<const Function*>> recursions() const { return recursions_; }
  /// How deep calls go from the function, itself counted; nothing if they never end.
  [[nodiscard]] std::optional<std::size_t> call_depth(const Function& function) const;

  [[nodiscard]] std::size_t bytes() const { return by_node_.bytes(); }

 private:
  [[nodiscard]] bool has_same_ops(const Index& index) const;
  void number_ops(const Index& index);
  void order_functions(const Index& index);

  const Index* index_;
  const Function* first_function_;
  std::unordered_map<std::uint32_t, const Function*> functions_by_name_;
  std::vector<NodeId> first_uses_;
  /// Parallel to `first_uses_`.
  std::vector<ResolvedOp> ops_;
  /// Positions in `ops_`.
  SharedTable<NodeId, std::uint32_t> by_node_;
  bool has_problems_ = false;
  std::vector<const Function*> ordered_functions_;
  std::vector<std::vector<const Function*>> recursions_;
  std::vector<std::optional<std::size_t>> call_depths_;
};

/// The version at which a graph within `function` (or within none) imports the domain.
std::optional<std::int64_t> imported_version(const Model& model, const Function* function, Name domain);

}  // namespace graphlens
