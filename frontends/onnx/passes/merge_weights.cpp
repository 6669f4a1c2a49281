#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>
#include <ranges>
#include <set>

#include "core/io/equal_weights.h"
#include "core/passes/op.h"
#include "frontends/onnx/passes/list.h"

namespace graphlens::onnx::passes {
namespace {

/// Up to this, neither a Transpose nor a move to another graph is worth what it saves.
constexpr std::uint64_t most_small_bytes = 1024;

/// Values that are one tensor.
struct Copies {
  const Tensor* tensor = nullptr;
  std::vector<ValueId> values;
};

class WeightMerger {
 public:
  explicit WeightMerger(Rewriter& rewriter) : rewriter_(&rewriter), index_(&rewriter.index()) {}

  void run() {
    std::vector<ValueId> values = weights();
    std::vector<const Tensor*> tensors;
    tensors.reserve(values.size());
    for (const ValueId value : values) tensors.push_back(rewriter_->constant(value));
    const std::vector<WeightMatch> matches = match_weights(rewriter_->model(), tensors, rewriter_->task());

    // By the position of the first: its copies, and those of its transpose.
    std::map<std::size_t, std::array<Copies, 2>> groups;
    for (std::size_t at = 0; at < values.size(); ++at) {
      Copies& copies = groups[matches[at].first][matches[at].is_transposed ? 1 : 0];
      if (copies.values.empty()) copies.tensor = tensors[at];
      copies.values.push_back(values[at]);
    }
    for (auto& [kept, transposed] : groups | std::views::values) {
      // A lookup reads few rows, and would have to transpose them all.
      if (is_read_by(transposed, {"Gather", "DequantizeLinear"})) std::swap(kept, transposed);
      if (!transposed.values.empty() && can_transpose(transposed)) {
        merge_transposed(kept, transposed);
        continue;
      }
      merge_equal(kept);
      merge_equal(transposed);
    }
  }

 private:
  /// Those that only nodes know by name. Functions cannot share a tensor.
  [[nodiscard]] std::vector<ValueId> weights() const {
    std::set<std::uint32_t> annotated;
    for (const GraphId graph : index_->graphs()) {
      for (const QuantizationAnnotation& annotation : (*index_)[graph].graph->annotations)
        annotated.insert({annotation.value.id(), annotation.scale.id(), annotation.zero_point.id()});
    }
    std::vector<ValueId> values;
    for (const ValueId value : index_->values()) {
      const ValueEntry& entry = (*index_)[value];
      if ((*index_)[entry.graph].function == nullptr && entry.reads > 0 &&
          !rewriter_->is_graph_output(value) && !annotated.contains(entry.name.id()) &&
          rewriter_->constant(value) != nullptr)
        values.push_back(value);
    }
    return values;
  }

  [[nodiscard]] bool is_read_by(const Copies& copies, OpNames ops) const {
    return std::ranges::any_of(copies.values, [&](ValueId value) {
      return std::ranges::any_of(index_->uses(value),
                                 [&](const Use& use) { return Op(*rewriter_, use.node).is(ops); });
    });
  }

  /// Runtimes want a quantised weight stored as it is read.
  [[nodiscard]] bool can_transpose(const Copies& transposed) const {
    constexpr std::array dtypes{DType::float16, DType::float32, DType::float64, DType::int8,
                                DType::uint8,   DType::int32,   DType::int64};
    const bool has_transpose =
        transposed.tensor->dtype == DType::bfloat16
            ? rewriter_->default_opset(index_->uses(transposed.values.front()).front().node) >= 13
            : std::ranges::contains(dtypes, transposed.tensor->dtype);
    return has_transpose && raw_size(*transposed.tensor) > most_small_bytes &&
           !is_read_by(transposed, {"DequantizeLinear", "QLinearMatMul", "MatMulNBits"});
  }

  /// The innermost graph that all the values lie in, or within.
  [[nodiscard]] GraphId common_graph(std::span<const ValueId> values) const {
    GraphId graph = (*index_)[values.front()].graph;
    for (const ValueId value : values) {
      while (!rewriter_->scopes().encloses(graph, (*index_)[value].graph)) graph = (*index_)[graph].parent;
    }
    return graph;
  }

  /// An initializer of the graph: one of the copies if that will do.
  Name keep_one(const Copies& copies, GraphId graph) {
    for (const ValueId value : copies.values) {
      const ValueEntry& entry = (*index_)[value];
      if (entry.graph == graph && !entry.producer && !rewriter_->scopes().is_name_reused(value))
        return entry.name;
    }
    return rewriter_->add_constant(graph, rewriter_->name_of(copies.values.front()).text(), *copies.tensor);
  }

  void read_instead(const Copies& copies, Name name) {
    for (const ValueId value : copies.values) {
      if (rewriter_->name_of(value) == name) continue;
      for (const Use& use : index_->uses(value)) rewriter_->edit(use.node).inputs[use.slot] = name;
    }
  }

  /// ONNX's inference cannot see the axes or sizes that an outer graph holds, so small tensors stay in
  /// theirs.
  void merge_equal(const Copies& copies) {
    if (copies.values.size() < 2) return;
    const bool is_small = raw_size(*copies.tensor) <= most_small_bytes;
    std::map<GraphId, Copies> parts;
    for (const ValueId value : copies.values) {
      Copies& part = parts[is_small ? (*index_)[value].graph : main_graph];
      part.tensor = copies.tensor;
      part.values.push_back(value);
    }
    for (const Copies& part : parts | std::views::values) {
      if (part.values.size() > 1) read_instead(part, keep_one(part, common_graph(part.values)));
    }
  }

  void merge_transposed(const Copies& kept, const Copies& transposed) {
    std::vector<ValueId> all = kept.values;
    all.append_range(transposed.values);
    const Name name = keep_one(kept, common_graph(all));
    read_instead(kept, name);
    NodeDraft& transpose = rewriter_->prepend(common_graph(transposed.values), "Transpose", {name});
    transpose.set_integers("perm", Integers{1, 0}).outputs = {
        rewriter_->fresh_name(fmt::format("{}_transposed", name))};
    read_instead(transposed, transpose.output());
  }

  Rewriter* rewriter_;
  const Index* index_;
};

}  // namespace

Pass merge_weights_pass() {
  return {.name = "merge-weights",
          .summary = "Store equal weights once, also where one is the transpose of another",
          .run = [](Rewriter& rewriter, const PassOptions&) { WeightMerger(rewriter).run(); },
          .repeats = false};
}

}  // namespace graphlens::onnx::passes
