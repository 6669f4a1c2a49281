#include "frontends/onnx/load_inference.h"

#include <algorithm>
#include <array>
#include <set>

namespace graphlens::onnx {
namespace {

/// The ops for which ONNX's own inference fails on sizes that do not fit. Others leave some to their kernels.
constexpr auto strict_ops = std::to_array<std::string_view>({"Add",       "And",       "BatchNormalization",
                                                             "Concat",    "Div",       "Equal",
                                                             "Expand",    "Greater",   "Less",
                                                             "MatMul",    "Max",       "Mean",
                                                             "Min",       "Mul",       "Or",
                                                             "Pow",       "ReduceSum", "Slice",
                                                             "Split",     "Squeeze",   "Sub",
                                                             "Sum",       "Tile",      "TopK",
                                                             "Unsqueeze", "Where",     "Xor"});

/// Tells the shapes that ONNX's own inference knows too. It hardly follows sizes through tensors.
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

bool fails_at_load(const Index& index, const FactTables& tables, NodeId node) {
  return std::ranges::contains(strict_ops, index[node].op.text()) &&
         PlainShapes(index, tables).sees_inputs_of(node);
}

}  // namespace graphlens::onnx
