#pragma once

#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "core/passes/rewriter.h"
#include "frontends/targets/ascend/hazards.h"
#include "frontends/targets/ascend/scopes/scope_tree.h"

namespace graphlens::ascend {

/// Why scopes that match cannot become one node of the same meaning. The text is a clause about them: "its
/// ...".
class Misfit : public std::runtime_error {
 public:
  /// `misleads` is false where it is only graphlens that cannot go on.
  explicit Misfit(const std::string& reason, bool misleads = true)
      : std::runtime_error(reason), misleads_ge(misleads) {}
  bool misleads_ge;
};

/// What GE would do otherwise with scopes that are fused.
struct ScopeHazard {
  const CodedRule* rule = nullptr;
  std::string message;
  Severity severity = Severity::warning;
};

/// Scopes that match a pattern, on their way to becoming one node.
struct Fusion {
  const ScopePattern* pattern = nullptr;
  /// Parallel to the pattern's.
  std::vector<ScopeId> scopes;
  /// That of the scope, or of the scope around several.
  std::string_view name;
  /// All the nodes beneath the scopes, sorted.
  std::vector<NodeId> members;
  /// Where skips and hazards are anchored.
  NodeId anchor;

  std::vector<ValueId> inputs;
  std::vector<ValueId> outputs;
  /// The members that the fused node replaces, sorted.
  std::vector<NodeId> absorbed;
  /// A member that computes something else, and so stays; GE would delete it.
  NodeId stray;
  std::vector<Attribute> parameters;

  /// Each a clause: why GE would not fuse it.
  std::vector<std::string> ge_skips;
  /// Whether GE gives up on its op in the whole graph.
  bool is_vetoed = false;
  std::vector<ScopeHazard> hazards;
};

/// The member whose name ends so. Throws `Misfit`.
NodeId find_inner(const Index& index, Fusion& fusion, std::string_view tail);
/// Sets the ports, `absorbed` and `stray`. Throws `Misfit`.
void delimit(Rewriter& rewriter, Fusion& fusion);
/// Whether the node is fetched by its name, which must then remain.
bool is_fetched(const Rewriter& rewriter, NodeId node);

}  // namespace graphlens::ascend
