#include "frontends/targets/ascend/scopes/matching.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <unordered_set>

#include "core/index/labels.h"
#include "frontends/targets/ascend/ge_nodes.h"
#include "frontends/targets/ascend/scopes/built_in.h"
#include "frontends/targets/ascend/scopes/parameters.h"

namespace graphlens::ascend {
namespace {

void skip_scope(Rewriter& rewriter, const Fusion& fusion, std::string_view reason) {
  rewriter.skip(fusion.anchor,
                fmt::format("the scope '{}' is not made a {}: {}", fusion.name, fusion.pattern->op, reason));
}

/// Scopes by their parents, and by the numbers that end their names.
class Siblings {
 public:
  Siblings(const ScopeTree& tree, std::span<const ScopeId> scopes) : tree_(&tree) {
    for (const ScopeId scope : scopes) by_parent_[tree[scope].parent].emplace(tree[scope].number(), scope);
  }

  /// The one of the same number, or else the only one.
  [[nodiscard]] ScopeId beside(ScopeId scope) const {
    const auto family = by_parent_.find((*tree_)[scope].parent);
    if (family == by_parent_.end()) return {};
    const auto twin =
        family->second.size() == 1 ? family->second.begin() : family->second.find((*tree_)[scope].number());
    return twin != family->second.end() && twin->second != scope ? twin->second : ScopeId();
  }

 private:
  const ScopeTree* tree_;
  std::map<ScopeId, std::map<std::string_view, ScopeId>> by_parent_;
};

class ScopeMatcher {
 public:
  ScopeMatcher(Rewriter& rewriter, GraphId graph, bool is_strict)
      : rewriter_(&rewriter), graph_(graph), tree_(rewriter.index(), graph), is_strict_(is_strict) {}

  void match(const ScopePattern& pattern) {
    const std::vector<std::vector<ScopeId>> found = find_sets(pattern.scopes);
    std::vector<ScopeId> firsts;
    firsts.reserve(found.size());
    for (const std::vector<ScopeId>& scopes : found) firsts.push_back(scopes.front());
    tree_.label(pattern.label, firsts);
    if (pattern.op.empty()) return;
    report_near_misses(pattern);

    const std::size_t earlier = fusions_.size();
    for (std::size_t i = 0; i < found.size(); ++i) {
      rewriter_->task().throw_if_cancelled();
      consider(start(pattern, found[i]), i + 1 < found.size() && firsts[i + 1] < tree_[firsts[i]].end);
    }
    if (pattern.is_built_in && pattern.op == "LayerNorm" && fusions_.size() > earlier)
      heed_vetoes(pattern, earlier);
  }

  std::vector<Fusion> take() { return std::move(fusions_); }

 private:
  /// Each has a scope for each test.
  [[nodiscard]] std::vector<std::vector<ScopeId>> find_sets(std::span<const ScopeTest> tests) const {
    std::vector<std::vector<ScopeId>> sets;
    for (const ScopeId scope : tree_.matches(tests.front())) sets.push_back({scope});
    for (const ScopeTest& test : tests.subspan(1)) {
      const Siblings siblings(tree_, tree_.matches(test));
      for (std::vector<ScopeId>& set : sets) set.push_back(siblings.beside(set.front()));
      std::erase_if(sets, [](const std::vector<ScopeId>& set) { return !set.back(); });
    }
    return sets;
  }

  [[nodiscard]] Fusion start(const ScopePattern& pattern, const std::vector<ScopeId>& scopes) const {
    const ScopeId named = scopes.size() == 1 ? scopes.front() : tree_[scopes.front()].parent;
    Fusion fusion{.pattern = &pattern, .scopes = scopes, .name = named ? tree_[named].name() : ""};
    if (fusion.name.empty()) fusion.name = pattern.op;
    for (const ScopeId scope : scopes) fusion.members.append_range(tree_.nodes(scope));
    std::ranges::sort(fusion.members);
    fusion.anchor = fusion.members.back();
    return fusion;
  }

  /// Scopes that have the pattern's names, but fail another of its tests.
  void report_near_misses(const ScopePattern& pattern) {
    std::vector<ScopeTest> by_name;
    by_name.reserve(pattern.scopes.size());
    for (const ScopeTest& test : pattern.scopes) by_name.push_back({.name = test.name});
    const std::string& output = pattern.outputs.front().node;
    if (by_name.size() == 1 && by_name[0].name.empty() && output.contains('/'))
      by_name[0].name = output.substr(0, output.find('/'));
    if (std::ranges::contains(by_name, "", &ScopeTest::name)) return;
    report_lone_scopes(pattern, by_name);
    for (const std::vector<ScopeId>& scopes : find_sets(by_name)) {
      for (std::size_t i = 0; i < scopes.size(); ++i) {
        const std::optional<std::string> wrong = tree_.mismatch(scopes[i], pattern.scopes[i]);
        // Nodes that an earlier fusion left in its scope are not reported.
        if (!wrong || tree_.nodes(scopes[i]).size() < 2) continue;
        skip_scope(*rewriter_, start(pattern, scopes),
                   fmt::format("'{}' {}", tree_[scopes[i]].name(), *wrong));
        break;
      }
    }
  }

  /// Those that pass one of the pattern's tests, and have no sibling of the next one's name.
  void report_lone_scopes(const ScopePattern& pattern, std::span<const ScopeTest> by_name) {
    for (std::size_t i = 0; by_name.size() > 1 && i < by_name.size(); ++i) {
      const ScopeTest& next = by_name[(i + 1) % by_name.size()];
      const Siblings siblings(tree_, tree_.matches(next));
      for (const ScopeId scope : tree_.matches(pattern.scopes[i])) {
        if (!siblings.beside(scope))
          skip_scope(*rewriter_, start(pattern, {scope}),
                     fmt::format("it has no scope '{}' beside it", next.name));
      }
    }
  }

  /// The outermost match wins, unless it holds more than the op does and has another match within it.
  void consider(Fusion fusion, bool holds_another) {
    const Index& index = rewriter_->index();
    const ScopePattern& pattern = *fusion.pattern;
    if (std::ranges::any_of(fusion.members, [&](NodeId node) { return taken_.contains(node.index()); }))
      return;
    const auto excluded = std::ranges::find_if(
        pattern.not_under, [&](const std::string& part) { return fusion.name.contains(part); });
    if (excluded != pattern.not_under.end()) {
      fusion.ge_skips.push_back(fmt::format("its name has '{}' in it", *excluded));
      if (!holds_another) leave_as_ge_does(fusion);
      return;
    }
    note_failed_searches(fusion);
    try {
      if (pattern.is_built_in) note_skips(tree_, fusion);
      delimit(*rewriter_, fusion);
      if (fusion.stray && holds_another)
        throw Misfit(fmt::format("its {} is no part of {}", describe(index[fusion.stray]), pattern.op));
      read_parameters(*rewriter_, fusion);
      if (pattern.is_built_in) verify_built_in(*rewriter_, fusion);
    } catch (const Misfit& misfit) {
      report_misfit(*rewriter_, fusion, misfit);
      return;
    }
    // It stands in for a node that was fused before.
    if (fusion.absorbed.size() == 1 && op_of(index[fusion.absorbed.front()]) == "Identity") return;
    if (is_strict_ && !fusion.ge_skips.empty()) {
      leave_as_ge_does(fusion);
      return;
    }
    for (const NodeId node : fusion.members) taken_.insert(node.index());
    fusions_.push_back(std::move(fusion));
  }

  void note_failed_searches(Fusion& fusion) const {
    for (std::size_t i = 0; i < fusion.scopes.size(); ++i) {
      for (const AttributeTest& test : fusion.pattern->scopes[i].attributes) {
        if (const NodeId node = tree_.end_of_search(fusion.scopes[i], test)) {
          fusion.ge_skips.push_back(fmt::format("its {} has no '{}', which ends GE's search for one that has",
                                                describe(rewriter_->index()[node]), test.name));
        }
      }
    }
  }

  void leave_as_ge_does(const Fusion& fusion) {
    skip_scope(*rewriter_, fusion, fmt::to_string(fmt::join(fusion.ge_skips, ", and ")));
    if (fusion.pattern->is_built_in) report_skips_of_ge(*rewriter_, fusion);
  }

  /// For the fusions from `first` on.
  void heed_vetoes(const ScopePattern& pattern, std::size_t first) {
    const std::vector<Veto> vetoes = layer_norm_vetoes(rewriter_->index(), graph_, tree_, pattern);
    if (vetoes.empty()) return;
    for (const Veto& veto : vetoes) {
      report_hazard(*rewriter_, veto.node, hazard::layer_norm_vetoed,
                    fmt::format("GE would fuse no LayerNorm in this graph, as {}", veto.reason));
    }
    for (Fusion& fusion : std::span(fusions_).subspan(first)) {
      fusion.is_vetoed = true;
      if (is_strict_) skip_scope(*rewriter_, fusion, "GE would fuse none in this graph");
    }
    if (is_strict_) fusions_.resize(first);
  }

  Rewriter* rewriter_;
  GraphId graph_;
  ScopeTree tree_;
  bool is_strict_;
  std::vector<Fusion> fusions_;
  std::unordered_set<std::uint32_t> taken_;
};

}  // namespace

std::vector<Fusion> find_fusions(Rewriter& rewriter, GraphId graph, std::span<const ScopePattern> patterns,
                                 bool is_strict) {
  ScopeMatcher matcher(rewriter, graph, is_strict);
  for (const ScopePattern& pattern : patterns) matcher.match(pattern);
  return matcher.take();
}

void report_skips_of_ge(Rewriter& rewriter, const Fusion& fusion) {
  for (const std::string& reason : fusion.ge_skips) {
    report_hazard(rewriter, fusion.anchor, hazard::scope_not_fused,
                  fmt::format("GE would not make a {} of the scope '{}', as {}", fusion.pattern->op,
                              fusion.name, reason));
  }
}

void report_misfit(Rewriter& rewriter, const Fusion& fusion, const Misfit& misfit) {
  skip_scope(rewriter, fusion, misfit.what());
  if (!misfit.misleads_ge || !fusion.ge_skips.empty()) return;
  report_hazard(rewriter, fusion.anchor, hazard::scope_misfit,
                fmt::format("the scope '{}' matches the pattern of {}, which is all that GE asks, but {}",
                            fusion.name, fusion.pattern->op, misfit.what()));
}

}  // namespace graphlens::ascend
