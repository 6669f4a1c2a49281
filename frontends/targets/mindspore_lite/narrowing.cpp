#include "frontends/targets/mindspore_lite/narrowing.h"

#include <algorithm>
#include <memory>
#include <utility>

#include "core/analysis/op_table.h"
#include "frontends/onnx/dtypes.h"
#include "frontends/targets/mindspore_lite/nodes.h"

namespace graphlens::onnx::lite {
namespace {

/// Every declared dtype must be updated, so unlike other passes this one uses the declared types.
AnalysisPtr with_declarations(Rewriter& rewriter) {
  const Analysis& proven = rewriter.proven();
  AnalysisOptions options = proven.options();
  options.use_declarations = true;
  return std::make_shared<const Analysis>(proven.shared_model(), std::move(options), &proven,
                                          rewriter.task());
}

/// Decides each value's new dtype, producers first. Where a node needs another dtype than it is now given, a
/// Convert goes between them.
class Narrower {
 public:
  Narrower(Rewriter& rewriter, Narrowed sources)
      : rewriter_(&rewriter),
        index_(&rewriter.index()),
        before_(with_declarations(rewriter)),
        sources_(sources),
        dtypes_(index_->values().size()),
        is_done_(index_->nodes().size()) {
    for (const ValueId value : index_->values()) dtypes_[value] = old_dtype(value);
  }

  void run() {
    for (const ValueId input : (*index_)[main_graph].inputs) narrow_input(input);
    for (const ValueId value : index_->values()) narrow_initializer(value);
    for (const NodeId node : rewriter_->nodes()) {
      rewriter_->task().throw_if_cancelled();
      if (is_imported(*index_, index_->graph_of(node))) is_done_[node] = follow(node);
    }
    // The other nodes are given their inputs in the old dtypes.
    for (const NodeId node : index_->nodes()) {
      const bool is_checked = rewriter_->schema(node) != nullptr || rewriter_->callee(node) != nullptr;
      for (std::size_t slot = 0; slot < index_->inputs(node).size() && is_checked && !is_done_[node]; ++slot)
        feed(node, slot, old_dtype(index_->inputs(node)[slot]));
    }
    for (const GraphId graph : index_->graphs()) {
      if ((*index_)[graph].owner) convert_outputs(graph);
    }
    for (const auto& [node, input] : idle_converts_) rewriter_->bypass(node, input);
  }

 private:
  [[nodiscard]] DType old_dtype(ValueId value) const {
    const Type& type = before_->type(value);
    return type.is_tensor() ? type.dtype : DType::unknown;
  }
  [[nodiscard]] bool has_changed(ValueId value) const { return value && dtypes_[value] != old_dtype(value); }

  [[nodiscard]] bool is_captured(ValueId value) const {
    return std::ranges::any_of(index_->uses(value), [&](const Use& use) {
      return index_->graph_of(use.node) != (*index_)[value].graph;
    });
  }

  /// What a constant, or a port of a graph, of this dtype becomes.
  [[nodiscard]] DType at_source(DType dtype) const {
    if (dtype == DType::float64 && sources_ != Narrowed::casts) return DType::float32;
    return dtype == DType::int64 && sources_ == Narrowed::inputs ? DType::int32 : dtype;
  }

  void set(ValueId value, DType dtype) {
    if (std::exchange(dtypes_[value], dtype) == dtype) return;
    const Declaration* declaration = (*index_)[value].declaration;
    // A subgraph may state the type of what it captures.
    if (declaration == nullptr && is_captured(value)) rewriter_->restate(value, Type::tensor(dtype));
    if (declaration == nullptr || declaration->type.dtype != old_dtype(value) ||
        old_dtype(value) == DType::unknown)
      return;
    Type type = type_of(declaration->type);
    type.dtype = dtype;
    rewriter_->restate(value, type);
  }

  void narrow_input(ValueId input) {
    if ((*index_)[input].initializer == nullptr) set(input, at_source(old_dtype(input)));
  }

  /// False if the data cannot be read; a check reports that.
  bool narrow_tensor(ValueId value, const Tensor& wide, DType to,
                     const std::function<void(const Tensor&)>& put) {
    try {
      put(tensor_of(*rewriter_, narrowed(array_of(rewriter_->model(), wide), to)));
    } catch (const NearMiss&) {
      return false;
    }
    set(value, to);
    return true;
  }

  void narrow_initializer(ValueId value) {
    const ValueEntry& entry = (*index_)[value];
    const Tensor* wide = entry.initializer != nullptr ? rewriter_->constant(value) : nullptr;
    if (wide == nullptr || at_source(wide->dtype) == wide->dtype || !is_imported(*index_, entry.graph))
      return;
    if (!can_replace_initializer(*rewriter_, value)) return;
    narrow_tensor(value, *wide, at_source(wide->dtype),
                  [&](const Tensor& tensor) { replace_initializer(*rewriter_, value, tensor); });
  }

  static Name convert(Rewriter& rewriter, NodeDraft& draft, DType to) {
    return move_to(rewriter, draft, own_domain).set_integer("to", code_of(to)).output();
  }

  void feed(NodeId node, std::size_t slot, DType wanted) {
    const ValueId value = index_->inputs(node)[slot];
    if (!value || wanted == DType::unknown || dtypes_[value] == wanted) return;
    rewriter_->edit(node).inputs[slot] =
        convert(*rewriter_, rewriter_->insert_before(node, "Convert", {rewriter_->name_of(value)}), wanted);
  }

  void convert_outputs(GraphId graph) {
    const GraphEntry& entry = (*index_)[graph];
    for (std::size_t slot = 0; slot < entry.outputs.size(); ++slot) {
      const ValueId value = entry.outputs[slot];
      const DType wanted = is_done_[entry.owner] ? at_source(old_dtype(value)) : old_dtype(value);
      if (!value || wanted == DType::unknown || dtypes_[value] == wanted) continue;
      NodeDraft& draft =
          rewriter_->append(graph, "Convert", {rewriter_->name_of(value)}).from((*index_)[entry.owner]);
      rewriter_->edit_outputs(graph)[slot] =
          rewriter_->make_declaration(convert(*rewriter_, draft, wanted), Type::tensor(wanted));
    }
  }

  /// False for an op that must keep its dtypes.
  bool follow(NodeId id) {
    const Node& node = (*index_)[id];
    const OpSchema* schema = rewriter_->schema(id);
    const bool is_ours = node.domain == own_domain || node.domain == twin_domain;
    if (schema == nullptr || schema->is_open || (!node.domain.empty() && !is_ours)) return false;
    if (is_control_flow(node) || is_own(node, "TensorListSetItem") || is_own(node, "TensorListStack")) {
      narrow_ports(id);
    } else if (node.has_subgraphs || node.op == "BitCast" || has_containers(id)) {
      return false;
    } else if (is_own(node, "Convert")) {
      const ValueId input = rewriter_->input(id, 0);
      if (has_changed(input) && dtypes_[input] == dtypes_[rewriter_->output(id)])
        idle_converts_.emplace_back(id, input);
    } else {
      follow_type_parameters(id, *schema);
      narrow_attribute(id);
    }
    return true;
  }

  [[nodiscard]] bool has_containers(NodeId node) const {
    const auto is_container = [&](ValueId value) {
      const Type& type = before_->type(value);
      return type.kind != TypeKind::unknown && !type.is_tensor();
    };
    return std::ranges::any_of(index_->inputs(node), is_container) ||
           std::ranges::any_of(index_->outputs(node), is_container);
  }

  /// Every port of a subgraph is narrowed as an input is, so no loop needs a fixed point.
  void narrow_ports(NodeId id) {
    const Node& node = (*index_)[id];
    const bool is_loop = node.op == "Loop";
    const auto inputs = index_->inputs(id);
    for (std::size_t slot = is_loop ? 1 : 0; slot < inputs.size(); ++slot)
      feed(id, slot, at_source(old_dtype(inputs[slot])));
    if (is_loop && has_changed(rewriter_->input(id, 0)))
      move_to(*rewriter_, rewriter_->edit(id), twin_domain);
    for (const GraphId graph : index_->subgraphs(id)) {
      // A Loop's iteration number is always int64.
      for (const ValueId input : std::span((*index_)[graph].inputs).subspan(is_loop ? 1 : 0))
        narrow_input(input);
    }
    for (const ValueId output : index_->outputs(id)) set(output, at_source(old_dtype(output)));
    if (const auto code = node.integer("element_dtype");
        code && at_source(dtype_from_code(*code)) != dtype_from_code(*code))
      rewriter_->edit(id).set_integer("element_dtype", code_of(at_source(dtype_from_code(*code))));
  }

  void follow_type_parameters(NodeId id, const OpSchema& schema) {
    const auto inputs = index_->inputs(id);
    const auto outputs = index_->outputs(id);
    std::vector<DType> bound(schema.type_parameters.size());
    const auto bound_at = [&](const Port* port) {
      return port != nullptr && port->type_parameter ? bound[*port->type_parameter] : DType::unknown;
    };
    bool needs_twin = false;
    for (std::size_t slot = 0; slot < inputs.size(); ++slot) {
      const Port* port = schema.input_port(slot);
      if (!has_changed(inputs[slot]) || port == nullptr || !port->type_parameter) continue;
      bound[*port->type_parameter] = dtypes_[inputs[slot]];
      needs_twin |= needs_int64(schema, port);
    }
    for (std::size_t slot = 0; slot < outputs.size() && sources_ == Narrowed::inputs; ++slot)
      needs_twin |=
          needs_int64(schema, schema.output_port(slot)) && !rewriter_->name_of(outputs[slot]).empty();

    for (std::size_t slot = 0; slot < inputs.size(); ++slot)
      feed(id, slot, bound_at(schema.input_port(slot)));
    if (needs_twin) move_to(*rewriter_, rewriter_->edit(id), twin_domain);
    for (std::size_t slot = 0; slot < outputs.size(); ++slot) {
      const Port* port = schema.output_port(slot);
      const DType dtype = needs_twin && needs_int64(schema, port) ? DType::int32 : bound_at(port);
      if (dtype != DType::unknown) set(outputs[slot], dtype);
    }
  }

  /// Of the ops whose attribute says what they give.
  void narrow_attribute(NodeId id) {
    const Node& node = (*index_)[id];
    if (node.outputs.empty()) return;
    const ValueId output = rewriter_->output(id);
    const DType wide = old_dtype(output);
    const bool is_cast = sources_ == Narrowed::casts && wide == DType::int64;
    if (is_cast && is_onnx(node, {"Cast"}) && node.integer("to")) {
      rewriter_->edit(id).set_integer("to", code_of(DType::int32));
      set(output, DType::int32);
    } else if (is_cast && is_onnx(node, {"ConstantOfShape"}) && node.attribute("value") != nullptr) {
      narrow_tensor(output, *node.attribute("value")->tensors().front(), DType::int32,
                    [&](const Tensor& tensor) { rewriter_->edit(id).set_tensor("value", tensor); });
    } else if (const Tensor* literal = at_source(wide) != wide ? rewriter_->constant(output) : nullptr) {
      narrow_tensor(output, *literal, at_source(wide), [&](const Tensor& tensor) {
        rewriter_->replace(id, "Constant", {}).set_tensor("value", tensor);
      });
    }
  }

  Rewriter* rewriter_;
  const Index* index_;
  AnalysisPtr before_;
  Narrowed sources_;
  /// Of each tensor, in the result.
  IdVector<ValueId, DType> dtypes_;
  IdVector<NodeId, bool> is_done_;
  /// The Converts whose input now has their output's dtype, each with that input.
  std::vector<std::pair<NodeId, ValueId>> idle_converts_;
};

}  // namespace

void narrow(Rewriter& rewriter, Narrowed sources) { Narrower(rewriter, sources).run(); }

bool can_replace_initializer(const Rewriter& rewriter, ValueId value) {
  const ValueEntry& entry = rewriter.index()[value];
  // No node may hide an outer name, as an initializer may.
  return !rewriter.scopes().find(rewriter.index()[entry.graph].parent, entry.name) &&
         imported_version(rewriter.model(), nullptr, Name());
}

void replace_initializer(Rewriter& rewriter, ValueId value, const Tensor& tensor) {
  const ValueEntry& entry = rewriter.index()[value];
  rewriter.remove_initializer(value);
  NodeDraft& literal = rewriter.prepend(entry.graph, "Constant", {}).set_tensor("value", tensor);
  literal.name = {};
  literal.outputs = {entry.name};
}

}  // namespace graphlens::onnx::lite
