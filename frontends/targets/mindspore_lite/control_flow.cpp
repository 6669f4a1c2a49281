#include <algorithm>
#include <map>
#include <utility>

#include "frontends/onnx/dtypes.h"
#include "frontends/targets/mindspore_lite/nodes.h"
#include "frontends/targets/mindspore_lite/passes.h"

namespace graphlens::onnx::lite {
namespace {

using Declarations = std::vector<const Declaration*>;

/// A subgraph's port states only its dtype; the rest is inferred from what it is given.
const Declaration* port(Rewriter& rewriter, Name name, const Type& type) {
  const bool is_known = type.kind == TypeKind::tensor && type.dtype != DType::unknown;
  return rewriter.make_declaration(name, is_known ? Type::tensor(type.dtype) : Type());
}

Name derived(Rewriter& rewriter, Name stem, std::string_view suffix) {
  return rewriter.fresh_name(fmt::format("{}_{}", stem, suffix));
}

/// Makes the subgraphs of some nodes read nothing from outside.
class Closer {
 public:
  Closer(Rewriter& rewriter, OpNames ops) : rewriter_(&rewriter), index_(&rewriter.index()) {
    for_each_named(rewriter, ops, [&](const Op& op) {
      if (is_onnx(op.node(), ops) && !index_->captures(op.id()).empty()) owners_[op.id()];
    });
  }

  void run() {
    if (owners_.empty()) return;
    visit(main_graph);
    for (const auto& [node, captures] : owners_) {
      if (!captures.empty()) pass_captures(Op(*rewriter_, node), captures);
    }
  }

 private:
  struct Capture {
    ValueId value;
    /// What the owner calls it.
    Name outside;
  };

  void visit(GraphId graph) {
    for (const NodeId node : (*index_)[graph].nodes) {
      const auto inputs = index_->inputs(node);
      for (std::size_t slot = 0; slot < inputs.size(); ++slot) {
        const Name name = name_in(graph, inputs[slot]);
        if (name != rewriter_->name_of(inputs[slot])) rewriter_->edit(node).inputs[slot] = name;
      }
      for (const GraphId inner : index_->subgraphs(node)) visit(inner);
    }
  }

  Name name_in(GraphId graph, ValueId value) {
    if (!value || (*index_)[value].graph == graph) return rewriter_->name_of(value);
    const GraphEntry& entry = (*index_)[graph];
    const auto owner = owners_.find(entry.owner);
    if (owner == owners_.end() || !can_pass(entry.owner, value)) return name_in(entry.parent, value);
    if (const auto known = names_.find({graph, value}); known != names_.end()) return known->second;

    const Name name = rewriter_->name_of(value);
    if (const Tensor* weight = (*index_)[value].producer ? nullptr : rewriter_->constant(value))
      return names_[{graph, value}] = rewriter_->add_constant(graph, fmt::format("{}_copy", name), *weight);
    owner->second.push_back({value, name_in(entry.parent, value)});
    for (const GraphId sibling : index_->subgraphs(entry.owner))
      names_[{sibling, value}] = derived(*rewriter_, name, "arg");
    return names_.at({graph, value});
  }

  /// An old Loop carries only tensors.
  bool can_pass(NodeId owner, ValueId value) {
    if ((*index_)[owner].op == "If") return true;
    const OpSchema& schema = *rewriter_->schema(owner);
    return schema.type_parameters[*schema.inputs.back().type_parameter].allowed.allows(
        rewriter_->type(value));
  }

  void pass_captures(const Op& op, const std::vector<Capture>& captures) {
    NodeDraft& draft = op.edit();
    const bool is_loop = op.node().op == "Loop";
    if (is_loop) {
      draft.inputs.resize(std::max<std::size_t>(draft.inputs.size(), 2));
      while (draft.outputs.size() < draft.inputs.size() - 2)
        draft.outputs.push_back(derived(*rewriter_, stem_of(op), "unused"));
    } else {
      move_to(*rewriter_, draft, own_domain);
    }
    for (const Capture& capture : captures) {
      for (const GraphId graph : index_->subgraphs(op.id())) {
        const Declaration* input =
            port(*rewriter_, names_.at({graph, capture.value}), rewriter_->type(capture.value));
        rewriter_->edit_inputs(graph).push_back(input);
        if (!is_loop) continue;
        // To a Loop it is one more carried value, which the body hands back.
        const std::ptrdiff_t carried = std::ssize(draft.inputs) - 2;
        Declarations& outputs = rewriter_->edit_outputs(graph);
        outputs.insert(outputs.begin() + 1 + carried, input);
        draft.outputs.insert(draft.outputs.begin() + carried,
                             derived(*rewriter_, rewriter_->name_of(capture.value), "final"));
      }
      draft.inputs.push_back(capture.outside);
    }
  }

  Rewriter* rewriter_;
  const Index* index_;
  /// Each one's captures, in the order of first use.
  std::map<NodeId, std::vector<Capture>> owners_;
  std::map<std::pair<GraphId, ValueId>, Name> names_;
};

/// Builds a While's state part by part: the counter, the condition, the carried values, the index and the
/// lists of the scan outputs, and the iteration number if the body reads it.
class LoopLowering {
 public:
  explicit LoopLowering(const Op& op)
      : op_(op),
        rewriter_(&op.rewriter()),
        body_id_(rewriter_->index().subgraphs(op.id()).front()),
        body_(rewriter_->index()[body_id_].graph),
        carried_(body_->inputs.size() - 2) {}

  void run() {
    add_counter();
    add_part(initial_condition(), body_->inputs[1], body_->outputs[0], fresh("cond"));
    for (std::size_t i = 0; i < carried_; ++i) {
      const Name result = loop_output(i);
      add_part(given(i + 2), body_->inputs[i + 2], body_->outputs[i + 1],
               result.empty() ? fresh("unused") : result);
    }
    if (body_->outputs.size() > carried_ + 1) add_scan_outputs();
    add_iteration_number();

    const Graph& cond = condition_graph();
    become(op_, "While", std::move(initial_));
    NodeDraft& draft = op_.edit();
    draft.outputs = std::move(results_);
    draft.erase("body").set_graph("cond", cond).set(*op_.node().attribute("body"));
    rewriter_->edit_inputs(body_id_) = std::move(parameters_);
    rewriter_->edit_outputs(body_id_) = std::move(returned_);
  }

 private:
  Name fresh(std::string_view suffix) { return derived(*rewriter_, stem_of(op_), suffix); }
  [[nodiscard]] Name given(std::size_t slot) const { return op_.input_name(slot); }
  [[nodiscard]] Name loop_output(std::size_t slot) const {
    return slot < op_.node().outputs.size() ? op_.node().outputs[slot] : Name();
  }
  /// The body gets each of its first two inputs as a scalar, unless it declares a list of one.
  [[nodiscard]] Integers dims_of_input(std::size_t slot) const {
    return body_->inputs[slot]->type.dims.empty() ? Integers() : Integers{1};
  }
  [[nodiscard]] bool is_read(std::size_t slot) const {
    return rewriter_->index()[rewriter_->index()[body_id_].inputs[slot]].reads > 0;
  }

  void add_part(Name initial, const Declaration* parameter, const Declaration* returned, Name result) {
    initial_.push_back(initial);
    parameters_.push_back(parameter);
    returned_.push_back(returned);
    results_.push_back(result);
  }

  /// A part that the body steps by one.
  void add_count(Name initial, const Declaration* parameter, DType dtype, std::string_view step_op,
                 std::string_view role) {
    const Name one = rewriter_->add_constant(body_id_, fmt::format("{}_one", stem_of(op_)),
                                             tensor_of(*rewriter_, Array::filled(dtype, {}, 1)));
    NodeDraft& step = rewriter_->append(body_id_, step_op, {parameter->name, one}).from(op_.node());
    step.name = fresh(step_op == "Sub" ? "sub" : fmt::format("{}_add", role));
    step.outputs = {fresh(fmt::format("{}_next", role))};
    add_part(initial, parameter, port(*rewriter_, step.output(), Type::tensor(dtype)),
             fresh(fmt::format("{}_final", role)));
  }

  void add_counter() {
    Name trips = given(0);
    if (op_.input_type(0).dtype == DType::int32) counter_dtype_ = DType::int32;
    if (trips.empty()) {
      Array endless(DType::int64, {});
      endless.set_integer(0, INT64_MAX);
      trips = op_.add_constant("trips", endless);
    }
    add_count(trips, port(*rewriter_, fresh("counter"), Type::tensor(counter_dtype_)), counter_dtype_, "Sub",
              "counter");
  }

  Name initial_condition() {
    const Integers dims = dims_of_input(1);
    if (given(1).empty()) return op_.add_constant("true", Array::filled(DType::boolean, dims, 1));
    const Shape& shape = op_.input_type(1).shape;
    return is_read(1) && shape && shape->size() != dims.size() ? add_reshape(op_, given(1), dims).output()
                                                               : given(1);
  }

  void add_scan_outputs() {
    const Declaration* index = port(*rewriter_, fresh("index"), Type::tensor(DType::int32));
    add_count(op_.add_scalar("item_index", DType::int32, 0), index, DType::int32, "Add", "index");
    for (std::size_t slot = carried_ + 1; slot < body_->outputs.size(); ++slot) {
      const Name list = fresh("list");
      NodeDraft& set =
          rewriter_->append(body_id_, "TensorListSetItem", {list, index->name, body_->outputs[slot]->name});
      move_to(*rewriter_, set, own_domain).from(op_.node()).name = fresh("tensorlist_setitem_node");
      set.outputs = {fresh("list_next")};
      add_part(add_in(own_domain, op_, "TensorList", {}).output(), port(*rewriter_, list, {}),
               port(*rewriter_, set.output(), {}), fresh("list_final"));
      if (!loop_output(slot - 1).empty()) stack(slot);
    }
  }

  void stack(std::size_t slot) {
    NodeDraft& draft = move_to(
        *rewriter_, rewriter_->insert_after(op_.id(), "TensorListStack", {results_.back()}), own_domain);
    draft.name = fresh(fmt::format("tensorlist_stack_node_{}", slot - carried_ - 1));
    draft.outputs = {loop_output(slot - 1)};
    const Type item = refine(rewriter_->type(rewriter_->index()[body_id_].outputs[slot]),
                             type_of(body_->outputs[slot]->type));
    if (item.dtype != DType::unknown) draft.set_integer("element_dtype", code_of(item.dtype));
    Integers dims;
    for (const Dim& size : item.shape.value_or(Dims())) dims.push_back(size.is_number() ? size.number() : -1);
    if (!dims.empty()) draft.set_integers("element_shape", dims);
  }

  /// The converter gives the body its counter, which runs down. To keep the meaning, we count up beside it.
  void add_iteration_number() {
    if (!is_read(0)) return;
    const Name first = op_.add_constant("first_iteration", Array(DType::int64, dims_of_input(0)));
    add_count(first, body_->inputs[0], DType::int64, "Add", "iteration");
  }

  const Graph& condition_graph() {
    Store& store = rewriter_->store();
    Graph graph{.name = store.intern(fmt::format("{}_cond_graph", stem_of(op_)))};
    for (const Declaration* parameter : parameters_)
      graph.inputs.push_back(
          port(*rewriter_, derived(*rewriter_, parameter->name, "now"), type_of(parameter->type)));
    const auto add = [&](std::string_view op, std::vector<Name> inputs, std::string_view role) {
      NodeDraft draft(store);
      draft.set_op(op).inputs = std::move(inputs);
      draft.outputs = {fresh(role)};
      if (op == "Cast") draft.set_integer("to", code_of(DType::float32));
      graph.nodes.push_back(draft.build());
      return draft.output();
    };

    // Less takes integers only from opset 9.
    const bool compares_floats = op_.opset() < 9;
    Tensor zero = tensor_of(*rewriter_, Array(compares_floats ? DType::float32 : counter_dtype_, {}));
    zero.name = fresh("zero");
    graph.initializers = {store.add(zero)};
    const Name counter = graph.inputs[0]->name;
    const Name left =
        add("Less", {zero.name, compares_floats ? add("Cast", {counter}, "count") : counter}, "has_trips");
    graph.outputs = {
        port(*rewriter_, add("And", {left, graph.inputs[1]->name}, "goes_on"), Type::tensor(DType::boolean))};
    return *store.add(std::move(graph));
  }

  Op op_;
  Rewriter* rewriter_;
  GraphId body_id_;
  const Graph* body_;
  std::size_t carried_;
  DType counter_dtype_ = DType::int64;
  // One entry for each part of the state.
  std::vector<Name> initial_;
  Declarations parameters_;
  Declarations returned_;
  std::vector<Name> results_;
};

}  // namespace

void explicit_captures(Rewriter& rewriter, const PassOptions& /*options*/) {
  Closer(rewriter, {"If", "Loop"}).run();
}

void loop_to_while(Rewriter& rewriter, const PassOptions& /*options*/) {
  Closer(rewriter, {"Loop"}).run();
  if (rewriter.places() > 0) return;
  for_each_named(rewriter, {"Loop"}, [](const Op& op) {
    if (!is_onnx(op.node(), {"Loop"})) return;
    require_opset(op, 7);
    LoopLowering(op).run();
  });
}

}  // namespace graphlens::onnx::lite
