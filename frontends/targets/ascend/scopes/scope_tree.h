#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "core/index/index.h"
#include "frontends/targets/ascend/scopes/pattern.h"

namespace graphlens::ascend {

using ScopeId = Id<struct ScopeTag>;

struct NameScope {
  /// With its final slash.
  std::string_view path;
  ScopeId parent;
  /// The scopes beneath it are those between it and this one.
  ScopeId end;
  /// All the nodes beneath it, as positions in the order of names.
  std::uint32_t first_node = 0;
  std::uint32_t end_node = 0;
  std::vector<NodeId> own_nodes;

  [[nodiscard]] std::string_view name() const { return path.substr(0, path.size() - 1); }
  /// `moments` and `_1`, of `a/moments_1/`.
  [[nodiscard]] std::string_view last_name() const;
  [[nodiscard]] std::string_view number() const;
};

/// `moments`, of `moments_1`.
std::string_view without_number(std::string_view component);

/// The name scopes of one graph, each before those beneath it.
class ScopeTree {
 public:
  ScopeTree(const Index& index, GraphId graph);

  [[nodiscard]] IdRange<ScopeId> scopes() const { return scopes_.ids(); }
  const NameScope& operator[](ScopeId id) const { return scopes_[id]; }
  [[nodiscard]] std::span<const NodeId> nodes(ScopeId id) const;
  /// A GE op also counts under TensorFlow's name for it.
  [[nodiscard]] std::int64_t count(ScopeId id, std::string_view op) const;

  /// In order. Those that lie within others are among them.
  [[nodiscard]] std::vector<ScopeId> matches(const ScopeTest& test) const;
  /// Why the scope fails the test, its name aside, as the end of a sentence; or nothing.
  [[nodiscard]] std::optional<std::string> mismatch(ScopeId id, const ScopeTest& test) const;
  /// GE's search for an attribute fails at the first node of that op which lacks it. That node, if it comes
  /// before one that passes the test.
  [[nodiscard]] NodeId end_of_search(ScopeId id, const AttributeTest& test) const;
  /// Labels the outermost of `found`, which is in order.
  void label(const std::string& name, std::span<const ScopeId> found);

 private:
  [[nodiscard]] const OpCount* first_wrong_count(ScopeId id, const ScopeTest& test) const;
  /// In the order of the file.
  [[nodiscard]] NodeId first_to_pass(ScopeId id, const AttributeTest& test) const;
  [[nodiscard]] std::int64_t count_beneath(ScopeId id, std::span<const ScopeId> sorted) const;

  const Index* index_;
  std::vector<NodeId> by_name_;
  IdVector<ScopeId, NameScope> scopes_;
  /// Positions in `by_name_`, in order.
  std::unordered_map<std::string_view, std::vector<std::uint32_t>> places_of_op_;
  std::map<std::string, std::vector<ScopeId>> labelled_;
};

}  // namespace graphlens::ascend
