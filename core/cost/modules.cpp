#include "core/cost/modules.h"

#include <map>
#include <ranges>

#include "core/view/module_tree.h"
#include "core/view/ordering.h"

namespace graphlens {
namespace {

using view::ScopeId;
using view::top_scope;

/// "layer.3" or "block_3", but not "conv1".
bool is_numbered(std::string_view path) {
  const std::size_t last = path.find_last_not_of("0123456789");
  return last == std::string_view::npos ||
         (last + 1 < path.size() && std::string_view("._/").contains(path[last]));
}

/// TorchScript writes the module "features.0.conv" as "/features/features.0/conv".
std::string module_name(std::string_view path) {
  if (!path.starts_with('/')) return std::string(path);
  std::string name;
  std::string_view before;
  for (const auto range : std::views::split(path.substr(1), '/')) {
    const std::string_view part(range);
    const bool repeats =
        !before.empty() && part.starts_with(before) && part.substr(before.size()).starts_with('.');
    if (!repeats && !name.empty()) name += '.';
    name += repeats ? part.substr(before.size()) : part;
    before = part;
  }
  return name;
}

class ScopeCut {
 public:
  /// `counts` has how many nodes lie directly in each scope.
  ScopeCut(const view::ModuleTree& tree, const std::map<ScopeId, std::size_t>& counts,
           std::optional<std::size_t> depth)
      : tree_(tree), depth_(depth) {
    for (const auto& [scope, count] : counts) {
      std::vector<ScopeId> outer;
      for (ScopeId step = top_scope; step; step = tree.step_towards(step, scope)) {
        contents_[step].nodes += count;
        if (step != top_scope && is_numbered(tree.path(step))) {
          for (const ScopeId each : outer) contents_[each].has_numbered = true;
        }
        outer.push_back(step);
      }
    }
    contents_[top_scope].nodes -= counts.contains(top_scope) ? counts.at(top_scope) : 0;
  }

  /// The scope around this one that is shown.
  [[nodiscard]] ScopeId shown_for(ScopeId scope) const {
    ScopeId shown = top_scope;
    for (std::size_t depth = 0; shown != scope && (depth_ ? depth < *depth_ : is_open(shown)); ++depth)
      shown = tree_.step_towards(shown, scope);
    return shown;
  }

 private:
  struct Contents {
    std::size_t nodes = 0;
    bool has_numbered = false;
  };

  /// A scope that holds nearly all of the model says nothing.
  [[nodiscard]] bool is_open(ScopeId scope) const {
    const Contents& contents = contents_.at(scope);
    return 10 * contents.nodes >= 9 * contents_.at(top_scope).nodes ||
           (contents.has_numbered && !is_numbered(tree_.path(scope)));
  }

  const view::ModuleTree& tree_;
  std::optional<std::size_t> depth_;
  std::map<ScopeId, Contents> contents_;
};

}  // namespace

Modules find_modules(const Analysis& analysis, const CallSites& calls, std::optional<std::size_t> depth) {
  const Index& index = analysis.index();
  const view::Flow flow({.analysis = &analysis});
  const Dependencies dependencies = view::dependencies_of(flow);
  const view::ModuleTree tree(flow, dependencies, view::drawing_order(flow, dependencies));

  IdVector<NodeId, ScopeId> scopes(index.nodes().size(), top_scope);
  std::map<ScopeId, std::size_t> counts;
  for (const NodeId node : index.nodes()) {
    scopes[node] = tree.of(view::Flow::vertex_of(node));
    const NodeId entry = calls.entry_of(index.graph_of(node));
    if (scopes[node] == top_scope && entry) scopes[node] = scopes[entry];
    ++counts[scopes[node]];
  }

  const ScopeCut cut(tree, counts, depth);
  Modules modules{.names = {""}};
  std::map<std::string, std::size_t> by_name{{"", 0}};
  std::map<ScopeId, std::size_t> positions;
  for (const ScopeId scope : std::views::keys(counts)) {
    const auto [entry, is_new] =
        by_name.try_emplace(module_name(tree.path(cut.shown_for(scope))), by_name.size());
    if (is_new) modules.names.push_back(entry->first);
    positions[scope] = entry->second;
  }
  for (const NodeId node : index.nodes()) modules.of.add(positions[scopes[node]]);
  return modules;
}

}  // namespace graphlens
