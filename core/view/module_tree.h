#pragma once

#include <cstdint>
#include <deque>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>

#include "core/support/components.h"
#include "core/view/flow.h"

namespace graphlens::view {

using ScopeId = Id<struct ScopeTag>;

constexpr ScopeId top_scope{0};

/// The tree of the modules that an exporter recorded or, where it recorded none, of the folders in nodes'
/// names.
class ModuleTree {
 public:
  /// `order` has each vertex after those that it depends on.
  ModuleTree(const Flow& flow, const Dependencies& dependencies, std::span<const VertexId> order);

  [[nodiscard]] ScopeId of(VertexId vertex) const { return scope_of_[vertex]; }
  /// The innermost that holds both.
  [[nodiscard]] ScopeId common(ScopeId a, ScopeId b) const;
  /// The child of `outer` that holds `inner`; none if `inner` is no deeper.
  [[nodiscard]] ScopeId step_towards(ScopeId outer, ScopeId inner) const;
  /// "encoder.layer.0", "/encoder/layer.0"
  [[nodiscard]] std::string_view path(ScopeId scope) const { return scopes_[scope].path; }
  /// What is left of a path or a name without the scope's path; all of it if it does not start so.
  [[nodiscard]] std::string_view below(ScopeId scope, std::string_view text) const;

 private:
  struct Scope {
    std::string_view path;
    ScopeId parent;
    std::uint32_t depth = 0;
  };

  ScopeId read_scope(const Flow& flow, VertexId vertex);
  ScopeId intern(std::string_view path, char separator);
  [[nodiscard]] ScopeId scope_of_weights(const Flow& flow, VertexId vertex) const;
  void assign_unscoped(const Flow& flow, const Dependencies& dependencies, std::span<const VertexId> order);

  IdVector<ScopeId, Scope> scopes_;
  IdVector<VertexId, ScopeId> scope_of_;
  std::unordered_map<std::string_view, ScopeId> by_path_;
  std::deque<std::string> module_names_;
  ScopeId last_ = top_scope;
};

}  // namespace graphlens::view
