#include <fmt/format.h>

#include <algorithm>
#include <unordered_map>

#include "core/index/labels.h"
#include "core/io/file.h"
#include "core/support/components.h"
#include "frontends/targets/ascend/ge_nodes.h"
#include "frontends/targets/ascend/passes.h"
#include "frontends/targets/ascend/scopes/matching.h"
#include "frontends/toml/toml.h"

namespace graphlens::ascend {
namespace {

constexpr std::uint64_t most_pattern_bytes = 1U << 20U;

std::vector<ScopePattern> gather_patterns(const Rewriter& rewriter, const PassOptions& options) {
  std::vector<ScopePattern> patterns;
  if (const Entry* settings = rewriter.settings("fuse-scopes")) read_patterns(*settings, patterns);
  if (options.has("patterns")) {
    const std::string path(options.text("patterns"));
    const auto source = file_source(path);
    if (source->size() > most_pattern_bytes)
      throw OptionError(
          fmt::format("{} is over {} bytes, which is the limit for patterns", path, most_pattern_bytes));
    read_patterns(parse_toml(read_range(*source, {.offset = 0, .size = source->size()}), path), patterns);
  }
  add_built_in_patterns(patterns);
  return patterns;
}

/// Drops each fusion that would depend on itself, as when one output leads back to an input.
void drop_cyclic(Rewriter& rewriter, GraphId graph, std::vector<Fusion>& fusions) {
  const Index& index = rewriter.index();
  const IdRange<NodeId> nodes = index[graph].nodes;
  std::vector<std::vector<NodeId>> parts(nodes.size());
  std::vector<std::uint32_t> vertex_of(nodes.size());
  for (const NodeId node : nodes) vertex_of[nodes.position_of(node)] = nodes.position_of(node);
  for (const Fusion& fusion : fusions) {
    for (const NodeId node : fusion.absorbed)
      vertex_of[nodes.position_of(node)] = nodes.position_of(fusion.anchor);
  }
  for (const NodeId node : nodes) parts[vertex_of[nodes.position_of(node)]].push_back(node);

  Dependencies fused;
  for (std::uint32_t vertex = 0; vertex < parts.size(); ++vertex) {
    fused.add_vertex();
    for (const NodeId node : parts[vertex]) {
      index.for_each_dependency(node, [&](NodeId before) {
        const std::uint32_t other = vertex_of[nodes.position_of(before)];
        if (other != vertex && index.role(before) != NodeRole::back_edge) fused.add_edge(other);
      });
    }
  }
  std::vector<bool> is_in_cycle(nodes.size());
  for_each_component(fused, [&](std::span<const std::uint32_t> vertices, bool is_cycle) {
    for (const std::uint32_t vertex : vertices) is_in_cycle[vertex] = is_cycle;
  });
  std::erase_if(fusions, [&](const Fusion& fusion) {
    const bool is_cyclic = is_in_cycle[nodes.position_of(fusion.anchor)];
    if (is_cyclic)
      report_misfit(rewriter, fusion,
                    Misfit("what it gives leads back into it, so one node would close a cycle"));
    return is_cyclic;
  });
}

void report_hazards(Rewriter& rewriter, const Fusion& fusion) {
  report_skips_of_ge(rewriter, fusion);
  const bool ge_fuses = fusion.ge_skips.empty() && !fusion.is_vetoed;
  for (const ScopeHazard& found : fusion.hazards)
    report_hazard(rewriter, fusion.anchor, *found.rule, found.message,
                  ge_fuses ? found.severity : Severity::warning);
  if (!fusion.stray || !ge_fuses) return;
  report_hazard(
      rewriter, fusion.stray, hazard::scope_stray_node,
      fmt::format("{} lies in the scope '{}' but is no part of {}; it stays here, and GE would delete it",
                  describe(rewriter.index()[fusion.stray]), fusion.name, fusion.pattern->op));
}

/// Puts each fusion's node in the place of those that it absorbs.
class Fuser {
 public:
  explicit Fuser(Rewriter& rewriter) : rewriter_(&rewriter), index_(&rewriter.index()) {}

  void run(GraphId graph, std::span<const Fusion> fusions) {
    std::vector<NodeDraft*> made;
    for (const Fusion& fusion : fusions) made.push_back(&add_node(fusion));
    for (NodeDraft* draft : made) redirect(*draft);
    for (const NodeId node : (*index_)[graph].nodes) {
      if (is_renamed((*index_)[node].name)) continue;
      bool follows_fusion = false;
      index_->for_each_dependency(
          node, [&](NodeId before) { follows_fusion |= is_renamed((*index_)[before].name); });
      if (follows_fusion) redirect(rewriter_->edit(node));
    }
  }

 private:
  using Renames = std::unordered_map<std::uint32_t, Name>;

  [[nodiscard]] bool is_renamed(Name node) const { return nodes_.contains(node.id()); }

  NodeDraft& add_node(const Fusion& fusion) {
    const Analysis& analysis = rewriter_->checked();
    NodeDraft& fused = add_ge_node(*rewriter_, fusion.anchor, fusion.pattern->op, fusion.name, {});
    fused.attributes = fusion.parameters;
    std::vector<Type> inputs;
    for (const ValueId input : fusion.inputs) {
      fused.inputs.push_back((*index_)[input].name);
      inputs.push_back(analysis.type(input));
    }
    std::vector<Type> outputs;
    outputs.reserve(fusion.outputs.size());
    for (const ValueId output : fusion.outputs) outputs.push_back(analysis.type(output));
    state_ge_types(rewriter_->model(), fused, inputs, outputs);

    for (std::size_t slot = 0; slot < outputs.size(); ++slot)
      values_.emplace((*index_)[fusion.outputs[slot]].name.id(), fused.outputs[slot]);
    for (const NodeId id : fusion.absorbed) {
      const Node& node = (*index_)[id];
      nodes_.emplace(node.name.id(), fused.name);
      fused.from(node).control_inputs.append_range(node.details->control_inputs);
      if (is_fetched(*rewriter_, id)) {
        stand_in(id);
      } else {
        rewriter_->remove(id);
      }
    }
    return fused;
  }

  void stand_in(NodeId node) {
    const ValueId value = rewriter_->output(node);
    const Type& type = rewriter_->checked().type(value);
    NodeDraft& identity = rewriter_->replace(node, {}, {values_.at((*index_)[value].name.id())});
    identity.control_inputs.clear();
    rewriter_->backend().make_identity(identity);
    rewriter_->backend().state_types(identity, {&type, 1}, {&type, 1});
  }

  static void rename_all(std::vector<Name>& names, const Renames& renames) {
    for (Name& name : names) {
      if (const auto found = renames.find(name.id()); found != renames.end()) name = found->second;
    }
  }

  void redirect(NodeDraft& draft) const {
    rename_all(draft.inputs, values_);
    rename_all(draft.control_inputs, nodes_);
    std::erase(draft.control_inputs, draft.name);
    drop_repeats(draft.control_inputs);
  }

  Rewriter* rewriter_;
  const Index* index_;
  // By the ids of the old names.
  Renames values_;
  Renames nodes_;
};

}  // namespace

void fuse_scopes(Rewriter& rewriter, const PassOptions& options) {
  const std::vector<ScopePattern> patterns = gather_patterns(rewriter, options);
  for (const GraphId graph : rewriter.index().graphs()) {
    std::vector<Fusion> fusions = find_fusions(rewriter, graph, patterns, options.flag("strict"));
    if (fusions.empty()) continue;
    drop_cyclic(rewriter, graph, fusions);
    for (const Fusion& fusion : fusions) report_hazards(rewriter, fusion);
    Fuser(rewriter).run(graph, fusions);
  }
}

}  // namespace graphlens::ascend
