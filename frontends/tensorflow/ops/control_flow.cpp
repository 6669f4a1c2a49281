#include "frontends/tensorflow/ops/control_flow.h"

#include <algorithm>
#include <array>
#include <utility>

#include "core/ir/graph.h"
#include "frontends/tensorflow/ops/rules.h"

namespace graphlens::tensorflow {
namespace {

void require_scalar_predicate(const OpContext& op, std::size_t slot) {
  if (op.shape(slot) && !op.shape(slot)->empty())
    op.fail(Code::control_flow, {Blame::shape(slot)}, "needs a scalar as its predicate, but is given {}",
            op.show(slot));
}

void infer_switch(OpContext& op) {
  if (op.schema().name != "_SwitchN") require_scalar_predicate(op, 1);
  const Dim taken = op.scalar(1);
  op.remarks().requirements.push_back({Cause::routing});
  for (std::size_t slot = 0; slot < op.output_count(); ++slot) {
    ops::pass_through(op, 0, slot);
    // A branch that is never taken need not fit these contents.
    if (conflict(taken, static_cast<std::int64_t>(slot))) op.output(slot) = {.type = op.output(slot).type};
  }
}

void infer_merge(OpContext& op) {
  Type common = op.input(0).type;
  bool are_equal = true;
  for (std::size_t slot = 1; slot < op.input_count(); ++slot) {
    common = common_type(common, op.input(slot).type);
    are_equal &= op.input(slot) == op.input(0);
  }
  // A loop's first iteration is inferred with what enters it on both inputs, and so knows its counter.
  if (are_equal) op.output().elements = op.input(0).elements;
  op.set_shape(0, std::move(common.shape));
  op.output().type.element = std::move(common.element);
  op.set_shape(1, Dims());
}

void infer_forward(OpContext& op) { ops::pass_through(op, 0, 0); }

void infer_to_bool(OpContext& op) {
  op.set_shape(0, Dims());
  if (const auto taken = taken_branch(op.input(0), 2)) op.output().elements = Dims{*taken == 0 ? 0 : 1};
}

void infer_loop_condition(OpContext& op) {
  require_scalar_predicate(op, 0);
  op.set_shape(0, Dims());
  if (const Dim truth = op.scalar(0); truth.is_number()) op.output().elements = Dims{truth};
}

/// A function that the node calls with its inputs from `first` on.
class Callee {
 public:
  Callee(OpContext& op, const AttributeGroup& named, std::size_t first)
      : op_(op), named_(named), function_(op.subgraphs().function(named.name.text())), first_(first) {}

  /// Whether the function is there, and has ports that can be counted.
  [[nodiscard]] bool can_be_followed() const { return function_ != nullptr && !function_->has_list_ports; }

  void verify_inputs() const {
    verify_count(function_->body->inputs.size(), op_.input_count() - first_, "input");
    for (std::size_t slot = first_; slot < op_.input_count(); ++slot)
      verify_dtype(*function_->body->inputs[slot - first_], op_.dtype(slot), "input", slot - first_);
  }

  void verify_outputs() const {
    verify_count(function_->body->outputs.size(), op_.output_count(), "output");
    for (std::size_t slot = 0; slot < op_.output_count(); ++slot)
      verify_dtype(*function_->body->outputs[slot], op_.output(slot).type.dtype, "output", slot);
  }

  void verify_single_output() const { verify_count(function_->body->outputs.size(), 1, "output"); }

  /// A fault's blames count among the node's inputs.
  /// It runs if the truth value `guard` is 1.
  [[nodiscard]] CallResult call(std::span<const FactPtr> inputs, const Dim& guard) const {
    CallResult result = op_.subgraphs().call(*function_, named_.attributes, inputs);
    op_.remarks().assumes_nonempty |= result.remarks.assumes_nonempty;
    for (Requirement& requirement : result.remarks.requirements) {
      requirement.guard_by(guard);
      op_.remarks().requirements.push_back(std::move(requirement));
    }
    if (!result.fault) return result;
    for (Blame& blame : result.fault->blames) blame.input += static_cast<std::uint32_t>(first_);
    return result;
  }

  /// For a function that surely runs on these inputs.
  [[nodiscard]] std::vector<FactPtr> call_or_fail(std::span<const FactPtr> inputs,
                                                  const Dim& guard = 1) const {
    CallResult result = call(inputs, guard);
    if (result.fault) throw RuleFailure(*std::move(result.fault));
    return std::move(result.outputs);
  }

 private:
  void verify_count(std::size_t has, std::size_t needed, std::string_view side) const {
    if (has == needed) return;
    op_.fail(Code::subgraph_signature, {}, "needs a function with {} {}{}, but '{}' has {}", needed, side,
             needed == 1 ? "" : "s", named_.name, has);
  }

  void verify_dtype(const Declaration& port, DType needed, std::string_view side,
                    std::size_t position) const {
    if (port.type.dtype == needed || port.type.dtype == DType::unknown || needed == DType::unknown) return;
    op_.fail(Code::type_mismatch, {}, "needs {} as {} {} of '{}', but that function has {} there", needed,
             side, position, named_.name, port.type.dtype);
  }

  OpContext& op_;
  const AttributeGroup& named_;
  const Function* function_;
  std::size_t first_;
};

const AttributeGroup& function_in(const OpContext& op, std::string_view name) {
  return op.attribute(name)->groups().front();
}

/// What the functions leave unknown, the node may state.
void set_results(OpContext& op, std::span<const FactPtr> results) {
  for (std::size_t slot = 0; slot < op.output_count(); ++slot) {
    Fact& output = op.output(slot);
    const DType dtype = output.type.dtype;
    if (slot < results.size() && results[slot]) output = *results[slot];
    output.type.dtype = dtype;
    op.set_shape(slot, merge_shapes(output.type.shape, shape_attribute(op, "output_shapes", slot)));
  }
}

void infer_call(OpContext& op) {
  const Callee callee(op, function_in(op, "f"), 0);
  if (!callee.can_be_followed()) return;
  callee.verify_inputs();
  callee.verify_outputs();
  set_results(op, callee.call_or_fail(op.inputs()));
}

FactPtr common_fact(const FactPtr& a, const FactPtr& b) {
  return same(a, b) ? a : share({common_type(a->type, b->type)});
}

Dim guard_of(const OpContext& op, std::size_t branch, std::size_t count) {
  if (count != 2 || !has_rank(op, 0, 0) || op.dtype(0) != DType::boolean) return {};
  return branch == 1 ? op.scalar(0) : 1 - op.scalar(0);
}

/// One branch need not fit the shapes that it is given, since it may be there for others. Some branch must.
void infer_branches(OpContext& op) {
  const std::vector<AttributeGroup> branches = branches_of(op.schema().name, op.attributes());
  const auto taken = taken_branch(op.input(0), branches.size());
  std::optional<std::vector<FactPtr>> results;
  std::optional<Finding> fault;
  bool can_run = false;
  for (std::size_t position = 0; position < branches.size(); ++position) {
    const Callee callee(op, branches[position], 1);
    if (!callee.can_be_followed()) return;
    callee.verify_inputs();
    callee.verify_outputs();
    if (taken.value_or(position) != position) continue;
    CallResult result =
        callee.call(op.inputs().subspan(1), taken ? Dim(1) : guard_of(op, position, branches.size()));
    can_run |= !result.fault;
    fault = std::move(result.fault);
    if (results) std::ranges::transform(result.outputs, *results, result.outputs.begin(), common_fact);
    results = std::move(result.outputs);
  }
  if (fault && !can_run) throw RuleFailure(*std::move(fault));
  set_results(op, results.value_or(std::vector<FactPtr>()));
}

/// Widens what is known of the loop's variables until a run of the body keeps it.
void infer_while(OpContext& op) {
  const Callee condition(op, function_in(op, "cond"), 0);
  const Callee body(op, function_in(op, "body"), 0);
  if (!condition.can_be_followed() || !body.can_be_followed()) return;
  condition.verify_inputs();
  condition.verify_single_output();
  body.verify_inputs();
  body.verify_outputs();

  std::vector<FactPtr> state(std::from_range, op.inputs());
  std::ranges::replace(state, FactPtr(), unknown_fact());
  if (taken_branch(*condition.call_or_fail(state).front(), 2) == 0) {
    set_results(op, state);
    return;
  }
  constexpr int most_runs = 6;
  for (int run = 0; run < most_runs && op.subgraphs().may_iterate(); ++run) {
    std::vector<FactPtr> next = run == 0 ? body.call_or_fail(state, Dim()) : body.call(state, Dim()).outputs;
    std::ranges::transform(state, next, next.begin(), [](const FactPtr& before, const FactPtr& after) {
      return carried_on(*before, *common_fact(before, after));
    });
    if (std::ranges::equal(state, next, same)) {
      set_results(op, state);
      return;
    }
    state = std::move(next);
  }
  set_results(op, {});
}

}  // namespace

std::vector<AttributeGroup> branches_of(std::string_view op, std::span<const Attribute> attributes) {
  std::vector<AttributeGroup> branches;
  const auto add = [&](std::string_view name) {
    if (const Attribute* found = find_attribute(attributes, name)) branches.append_range(found->groups());
  };
  if (op == "Case" || op == "StatelessCase") add("branches");
  if (op == "If" || op == "StatelessIf") {
    add("else_branch");
    add("then_branch");
  }
  return branches;
}

std::optional<std::size_t> taken_branch(const Fact& chooser, std::size_t count) {
  // An If takes a tensor with axes as true unless it is empty.
  if (count == 0 || chooser.type.shape != Dims() || !chooser.elements ||
      !chooser.elements->front().is_number())
    return std::nullopt;
  // A Case takes its last branch for any other number, as an If does.
  return std::min(static_cast<std::size_t>(chooser.elements->front().number()), count - 1);
}

std::span<const Binding> control_flow_rules() {
  static constexpr auto rules = std::to_array<Binding>({
      {"RefSwitch Switch _SwitchN", infer_switch},
      {"Merge RefMerge", infer_merge},
      {"Enter Exit NextIteration RefEnter RefExit RefNextIteration", infer_forward},
      {"ToBool", infer_to_bool},
      {"LoopCond", infer_loop_condition},
      {"PartitionedCall StatefulPartitionedCall", infer_call},
      {"Case If StatelessCase StatelessIf", infer_branches},
      {"StatelessWhile While", infer_while},
  });
  return rules;
}

}  // namespace graphlens::tensorflow
