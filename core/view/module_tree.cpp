#include "core/view/module_tree.h"

#include <algorithm>
#include <ranges>

#include "core/ops/dialect.h"

namespace graphlens::view {
namespace {

constexpr std::uint32_t deepest = 32;

bool is_number(std::string_view text) {
  return !text.empty() && std::ranges::all_of(text, [](char c) { return c >= '0' && c <= '9'; });
}

/// Where the part of the path that starts at `start` ends. A list and its index, as in "layer.0", are one.
std::size_t end_of_part(std::string_view path, std::size_t start, char separator) {
  const auto next = [&](std::size_t from) { return std::min(path.find(separator, from), path.size()); };
  const std::size_t end = next(start);
  if (separator != '.' || end == path.size() || is_number(path.substr(start, end - start))) return end;
  const std::size_t further = next(end + 1);
  return is_number(path.substr(end + 1, further - end - 1)) ? further : end;
}

}  // namespace

ModuleTree::ModuleTree(const Flow& flow, const Dependencies& dependencies, std::span<const VertexId> order)
    : scope_of_(flow.vertices().size(), top_scope) {
  scopes_.add({});
  std::size_t scoped = 0;
  std::size_t unscoped = 0;
  for (const VertexId vertex : order) {
    if (!flow[vertex].node) continue;
    scope_of_[vertex] = read_scope(flow, vertex);
    ++(scope_of_[vertex] == top_scope ? unscoped : scoped);
  }
  // If few nodes have a scope, the others were not created by an optimiser, and stay at the top.
  if (unscoped > 0 && 2 * scoped >= unscoped) assign_unscoped(flow, dependencies, order);
}

ScopeId ModuleTree::read_scope(const Flow& flow, VertexId vertex) {
  const Node& node = flow.node_of(vertex);
  if (!node.details->metadata.empty()) {
    std::string module = flow.index().model().dialect->origin_of(node).module;
    if (const auto known = by_path_.find(module); known != by_path_.end()) return known->second;
    if (!module.empty()) return intern(module_names_.emplace_back(std::move(module)), '.');
  }
  const std::string_view name = node.name.text();
  const std::size_t slash = name.rfind('/');
  return slash == std::string_view::npos ? top_scope : intern(name.substr(0, slash), '/');
}

ScopeId ModuleTree::intern(std::string_view path, char separator) {
  if (scopes_[last_].path == path) return last_;
  ScopeId scope = top_scope;
  std::size_t start = path.find_first_not_of(separator);
  while (start != std::string_view::npos && scopes_[scope].depth < deepest) {
    const std::size_t end = end_of_part(path, start, separator);
    const auto [entry, is_new] = by_path_.try_emplace(path.substr(0, end));
    if (is_new) entry->second = scopes_.add({entry->first, scope, scopes_[scope].depth + 1});
    scope = entry->second;
    start = path.find_first_not_of(separator, end);
  }
  return last_ = scope;
}

/// PyTorch names a weight after its module.
ScopeId ModuleTree::scope_of_weights(const Flow& flow, VertexId vertex) const {
  if (module_names_.empty()) return {};
  const Index& index = flow.analysis_of(vertex).index();
  for (const ValueId value : flow.reads(vertex)) {
    if (!value || index[value].initializer == nullptr || index[value].reads != 1) continue;
    const std::string_view name = index[value].name.text();
    ScopeId found;
    std::size_t end = end_of_part(name, 0, '.');
    for (; end < name.size(); end = end_of_part(name, end + 1, '.')) {
      const auto known = by_path_.find(name.substr(0, end));
      if (known == by_path_.end()) break;
      found = known->second;
    }
    if (found) return found;
  }
  return {};
}

/// Optimisers make nodes that have no scope. Each joins the scope of its weights, or else of its readers.
void ModuleTree::assign_unscoped(const Flow& flow, const Dependencies& dependencies,
                                 std::span<const VertexId> order) {
  IdVector<VertexId, ScopeId> of_readers(flow.vertices().size());
  for (const VertexId vertex : std::views::reverse(order)) {
    ScopeId& scope = scope_of_[vertex];
    const bool is_stray = flow[vertex].node && scope == top_scope &&
                          flow.node_of(vertex).details->metadata.empty() &&
                          !flow.node_of(vertex).name.text().contains('/');
    if (is_stray) {
      const ScopeId hinted = scope_of_weights(flow, vertex);
      if (hinted || of_readers[vertex]) scope = hinted ? hinted : of_readers[vertex];
    }
    for (const std::uint32_t source : dependencies.of(vertex.index())) {
      ScopeId& shared = of_readers[VertexId(source)];
      shared = shared ? common(shared, scope) : scope;
    }
  }
}

ScopeId ModuleTree::common(ScopeId a, ScopeId b) const {
  while (a != b) {
    ScopeId& deeper = scopes_[a].depth >= scopes_[b].depth ? a : b;
    deeper = scopes_[deeper].parent;
  }
  return a;
}

ScopeId ModuleTree::step_towards(ScopeId outer, ScopeId inner) const {
  if (scopes_[inner].depth <= scopes_[outer].depth) return {};
  while (scopes_[inner].depth > scopes_[outer].depth + 1) inner = scopes_[inner].parent;
  return inner;
}

std::string_view ModuleTree::below(ScopeId scope, std::string_view text) const {
  const std::string_view prefix = path(scope);
  if (!text.starts_with(prefix) || text.size() <= prefix.size() + 1) return text;
  const char next = text[prefix.size()];
  return next == '/' || (next == '.' && !prefix.empty()) ? text.substr(prefix.size() + 1) : text;
}

}  // namespace graphlens::view
