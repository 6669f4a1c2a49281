#include <array>
#include <utility>

#include "core/ir/graph.h"
#include "frontends/onnx/ops/catalogue.h"
#include "frontends/onnx/ops/rules.h"
#include "frontends/targets/mindspore_lite/domains.h"

namespace graphlens::onnx::lite {
namespace {

using Mode = SubgraphRunner::Mode;
using Facts = std::vector<FactPtr>;

void require_same_dtype(const OpContext& op, const Type& passed, const Type& inner, std::string_view graph,
                        Name name) {
  if (!passed.is_tensor() || !inner.is_tensor() || !dtypes_conflict(passed, inner)) return;
  op.fail(Code::type_mismatch, {}, "needs {} as '{}' of its {}, but that is {}", passed.dtype, name, graph,
          inner.dtype);
}

/// The graph in that attribute, which must take `inputs` and give so many outputs.
const Graph& graph_for(const OpContext& op, std::string_view attribute, const Facts& inputs,
                       std::size_t outputs) {
  const Graph& graph = *op.attribute(attribute)->graphs().front();
  if (graph.inputs.size() != inputs.size() || graph.outputs.size() != outputs) {
    op.fail(Code::subgraph_signature, {}, "needs {} inputs and {} outputs in its {}, but that has {} and {}",
            inputs.size(), outputs, attribute, graph.inputs.size(), graph.outputs.size());
  }
  for (std::size_t slot = 0; slot < inputs.size(); ++slot)
    require_same_dtype(op, inputs[slot]->type, type_of(graph.inputs[slot]->type), attribute,
                       graph.inputs[slot]->name);
  return graph;
}

Facts inputs_from(const OpContext& op, std::size_t first) {
  Facts inputs;
  for (std::size_t slot = first; slot < op.input_count(); ++slot) inputs.push_back(op.shared_input(slot));
  return inputs;
}

/// Shows ONNX's If two branches without inputs, and runs the real ones on the captures.
class Branches final : public SubgraphRunner {
 public:
  explicit Branches(const OpContext& op) : outer_(&op.subgraphs()), captures_(inputs_from(op, 1)) {
    for (const std::string_view name : {"then_branch", "else_branch"}) {
      const std::size_t side = attributes_.size();
      real_[side] = &graph_for(op, name, captures_, op.output_count());
      stand_ins_[side].outputs = real_[side]->outputs;
      attributes_.emplace_back(*op.attribute(name)).values = std::span<const Graph* const>(&shown_[side], 1);
    }
  }

  [[nodiscard]] std::span<const Attribute> attributes() const { return attributes_; }

  Facts run(const Graph& graph, std::span<const FactPtr> /*inputs*/, Mode mode) override {
    return outer_->run(real(graph), captures_, mode);
  }
  [[nodiscard]] bool failed(const Graph& graph) const override { return outer_->failed(real(graph)); }
  [[nodiscard]] bool may_iterate() const override { return outer_->may_iterate(); }

 private:
  [[nodiscard]] const Graph& real(const Graph& stand_in) const {
    return *real_[&stand_in == shown_[0] ? 0 : 1];
  }

  SubgraphRunner* outer_;
  Facts captures_;
  std::array<const Graph*, 2> real_{};
  std::array<Graph, 2> stand_ins_;
  std::array<const Graph*, 2> shown_{&stand_ins_.front(), &stand_ins_.back()};
  std::vector<Attribute> attributes_;
};

/// The type of a loop-carried value that holds both before and after an iteration.
Type after_a_trip(const Type& before, const Type& returned) {
  const bool is_empty_list = before.kind == TypeKind::sequence && !before.element;
  if (is_empty_list && returned.kind == TypeKind::sequence) return returned;
  return refine(common_type(before, returned), without_shapes(before));
}

}  // namespace

void if_rule(OpContext& op) {
  Branches branches(op);
  const OpSchema& standard = *onnx::find_op("", "If", 21).schema;
  OpContext inner(op.node(), standard, branches.attributes(), {&op.shared_input(0), 1}, branches);
  standard.infer(inner);
  op.outputs() = std::move(inner.outputs());
}

void while_rule(OpContext& op) {
  Facts state = inputs_from(op, 0);
  const Graph& cond = graph_for(op, "cond", state, 1);
  const Graph& body = graph_for(op, "body", state, state.size());
  if (op.output_count() != state.size())
    op.fail(Code::arity, {}, "has {} outputs for a state of {} values", op.output_count(), state.size());

  constexpr int most_tries = 4;
  const auto changes = [&](std::size_t slot) { return body.inputs[slot]->name != body.outputs[slot]->name; };
  Facts returned;
  bool is_settled = false;
  for (int attempt = op.subgraphs().may_iterate() ? 0 : most_tries; !is_settled; ++attempt) {
    for (std::size_t slot = 0; slot < state.size(); ++slot) {
      const Type& type = state[slot]->type;
      if (changes(slot)) state[slot] = share({attempt < most_tries ? type : without_shapes(type)});
    }
    returned = op.subgraphs().run(body, state, Mode::certain);
    is_settled = true;
    for (std::size_t slot = 0; slot < state.size() && attempt < most_tries && !op.subgraphs().failed(body);
         ++slot) {
      Type after = after_a_trip(state[slot]->type, returned[slot]->type);
      if (!changes(slot) || after == state[slot]->type) continue;
      state[slot] = share({std::move(after)});
      is_settled = false;
    }
  }

  const Type holds = op.subgraphs().run(cond, state, Mode::certain).front()->type;
  require_same_dtype(op, Type::tensor(DType::boolean), holds, "cond", cond.outputs.front()->name);
  for (std::size_t slot = 0; slot < state.size(); ++slot) {
    const Type& before = state[slot]->type;
    const Type& after = returned[slot]->type;
    require_same_dtype(op, before, after, "body", body.outputs[slot]->name);
    // A state may start as an optional and go on as its element.
    if (!dtypes_conflict(before, after))
      op.output(slot).type = refine(after_a_trip(before, after), without_shapes(after));
  }
}

}  // namespace graphlens::onnx::lite
