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
  for (std::size_t slot = 0; slot < op.output_count(); ++slot) {
    pass_through(op, 0, slot);
    // A branch that is never taken need not fit these contents.
    if (conflict(taken, static_cast<std::int64_t>(slot))) op.output(slot) = {.type = op.output(slot).type};
  }
}

void infer_merge(OpContext& op) {
  Type common = op.input(0).type;
  for (std::size_t slot = 1; slot < op.input_count(); ++slot)
    common = common_type(common, op.input(slot).type);
  op.set_shape(0, std::move(common.shape));
  op.output().type.element = std::move(common.element);
  op.set_shape(1, Dims());
}

void infer_forward(OpContext& op) { pass_through(op, 0, 0); }

void infer_loop_condition(OpContext& op) {
  require_scalar_predicate(op, 0);
  op.set_shape(0, Dims());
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

  [[nodiscard]] CallResult call(std::span<const FactPtr> inputs) const {
    return op_.subgraphs().call(*function_, named_.attributes, inputs);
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

std::span<const AttributeGroup> functions_in(const OpContext& op, std::string_view name) {
  const Attribute* found = op.attribute(name);
  return found != nullptr ? found->groups() : std::span<const AttributeGroup>();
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
  const Callee callee(op, functions_in(op, "f").front(), 0);
  if (!callee.can_be_followed()) return;
  callee.verify_inputs();
  callee.verify_outputs();
  CallResult result = callee.call(op.inputs());
  if (result.fault) throw RuleFailure(*std::move(result.fault));
  set_results(op, result.outputs);
}

FactPtr common_fact(const FactPtr& a, const FactPtr& b) {
  return same(a, b) ? a : share({common_type(a->type, b->type)});
}

/// A branch need not fit the shapes that it is given, since it may be there for others.
void infer_branches(OpContext& op) {
  std::vector<AttributeGroup> branches;
  for (const std::string_view name : {"else_branch", "then_branch", "branches"})
    branches.append_range(functions_in(op, name));
  std::optional<std::vector<FactPtr>> results;
  for (const AttributeGroup& branch : branches) {
    const Callee callee(op, branch, 1);
    if (!callee.can_be_followed()) return;
    callee.verify_inputs();
    callee.verify_outputs();
    std::vector<FactPtr> outputs = callee.call(op.inputs().subspan(1)).outputs;
    if (results) std::ranges::transform(outputs, *results, outputs.begin(), common_fact);
    results = std::move(outputs);
  }
  set_results(op, results.value_or(std::vector<FactPtr>()));
}

/// Widens what is known of the loop's variables until a run of the body keeps it.
void infer_while(OpContext& op) {
  const Callee condition(op, functions_in(op, "cond").front(), 0);
  const Callee body(op, functions_in(op, "body").front(), 0);
  if (!condition.can_be_followed() || !body.can_be_followed()) return;
  condition.verify_inputs();
  condition.verify_single_output();
  body.verify_inputs();
  body.verify_outputs();

  std::vector<FactPtr> state;
  for (const FactPtr& input : op.inputs()) state.push_back(share({input ? input->type : Type()}));
  constexpr int most_runs = 4;
  for (int run = 0; run < most_runs && op.subgraphs().may_iterate(); ++run) {
    std::vector<FactPtr> next = body.call(state).outputs;
    std::ranges::transform(state, next, next.begin(), common_fact);
    if (std::ranges::equal(state, next, same)) return set_results(op, state);
    state = std::move(next);
  }
  set_results(op, {});
}

}  // namespace

std::span<const Rule> control_flow_rules() {
  static constexpr auto rules = std::to_array<Rule>({
      {"RefSwitch Switch _SwitchN", infer_switch},
      {"Merge RefMerge", infer_merge},
      {"Enter Exit NextIteration RefEnter RefExit RefNextIteration", infer_forward},
      {"LoopCond", infer_loop_condition},
      {"PartitionedCall StatefulPartitionedCall", infer_call},
      {"Case If StatelessCase StatelessIf", infer_branches},
      {"StatelessWhile While", infer_while},
  });
  return rules;
}

}  // namespace graphlens::tensorflow
