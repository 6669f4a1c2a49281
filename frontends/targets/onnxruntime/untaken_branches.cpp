#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <set>

#include "core/analysis/inference.h"
#include "core/index/labels.h"
#include "frontends/targets/onnxruntime/loader.h"

namespace graphlens::onnx::runtime {
namespace {

/// The ops for which ONNX's own inference fails on sizes that do not fit.
constexpr auto strict_ops =
    std::to_array<std::string_view>({"Add", "And", "Concat", "Div", "Equal", "Greater", "Less", "MatMul",
                                     "Mul", "Or", "Pow", "Squeeze", "Sub", "Where"});

bool may_have_untaken_graph(const Analysis& analysis) {
  const Index& index = analysis.index();
  const auto is_decided = [&](ValueId value) { return analysis.fact(value).only_element().is_number(); };
  return std::ranges::any_of(index.graphs(), [&](GraphId graph) {
    return index[graph].owner && std::ranges::any_of(index.inputs(index[graph].owner), is_decided);
  });
}

/// Tells the shapes that onnxruntime knows too. Its inference hardly follows sizes through tensors.
class PlainShapes {
 public:
  PlainShapes(const Index& index, const FactTables& tables) : index_(&index), tables_(&tables) {}

  [[nodiscard]] bool sees_inputs_of(NodeId start) const {
    std::set<NodeId> seen{start};
    for (std::vector pending{start}; !pending.empty();) {
      const NodeId node = pending.back();
      pending.pop_back();
      if (!is_plain(node)) return false;
      for (const ValueId input : index_->inputs(node)) {
        if (!input || is_stored(input) || is_stated(input)) continue;
        const NodeId producer = (*index_)[input].producer;
        if (!producer) return false;
        if (seen.insert(producer).second) pending.push_back(producer);
      }
    }
    return true;
  }

 private:
  [[nodiscard]] bool is_stored(ValueId value) const {
    const ValueEntry& entry = (*index_)[value];
    return entry.producer ? index_->is_literal(entry.producer) : entry.kind == ValueKind::initializer;
  }

  /// Whether the model states each number of the value's shape.
  [[nodiscard]] bool is_stated(ValueId value) const {
    const Declaration* declaration = (*index_)[value].declaration;
    if (declaration == nullptr) return false;
    const Shape stated = type_of(declaration->type).shape;
    const Shape& inferred = tables_->fact(value).type.shape;
    return stated && inferred && std::ranges::equal(*stated, *inferred, [](const Dim& a, const Dim& b) {
             return a.is_number() == b.is_number();
           });
  }

  [[nodiscard]] bool is_plain(NodeId id) const {
    const Node& node = (*index_)[id];
    return node.domain.empty() && !node.has_subgraphs &&
           std::ranges::none_of(index_->inputs(id), [&](ValueId input) {
             if (!input || is_stored(input)) return false;
             const Fact& known = tables_->fact(input);
             // Only formulas tell what -1 comes to among open sizes.
             const bool is_open = !known.type.shape || !numbers_of(*known.type.shape);
             return known.elements || known.reals || (node.op == "Reshape" && is_open);
           });
  }

  const Index* index_;
  const FactTables* tables_;
};

}  // namespace

std::vector<Diagnostic> find_untaken_faults(const Analysis& analysis, const Task& task) {
  if (!may_have_untaken_graph(analysis)) return {};
  const Index& index = analysis.index();
  const AnalysisOptions as_loaded{.custom_ops = analysis.options().custom_ops};
  Inference inference(index, as_loaded, nullptr);
  infer(index, as_loaded, nullptr, task, inference);

  std::vector<Diagnostic> found;
  const PlainShapes plain(index, inference.tables);
  for (const auto& [node, findings] : inference.tables.findings) {
    const auto fault = std::ranges::find_if(findings, &Finding::stops_run);
    if (fault == findings.end() || !std::ranges::contains(strict_ops, index[node].op.text()) ||
        reach_of(index, inference.tables, index.graph_of(node)) != SubgraphRunner::Mode::untaken ||
        !plain.sees_inputs_of(node))
      continue;
    found.push_back({.code = Code::converter_hazard,
                     .severity = Severity::error,
                     .at = at_node(index, node, Part::op),
                     .message = fmt::format("onnxruntime refuses {}, though it never runs: it {}",
                                            describe(index[node]), fault->message),
                     .help = std::string(untaken_branch.cure),
                     .rule = std::string(untaken_branch.name)});
  }
  return found;
}

}  // namespace graphlens::onnx::runtime
