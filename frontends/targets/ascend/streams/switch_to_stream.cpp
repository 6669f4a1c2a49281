#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <unordered_map>

#include "core/index/labels.h"
#include "frontends/ge/dtypes.h"
#include "frontends/targets/ascend/passes.h"
#include "frontends/targets/ascend/streams/flow_ops.h"
#include "frontends/targets/ascend/streams/switch_plan.h"

namespace graphlens::ascend {
namespace {

/// A MetaGraph's collections name each Switch of a cond, but only as a record of how the graph was built.
bool is_known_outside(const Rewriter& rewriter, NodeId node) {
  const Index& index = rewriter.index();
  const auto is_own = [&](ValueId value) { return value && index[value].producer == node; };
  if (std::ranges::any_of(index[index.graph_of(node)].outputs, is_own)) return true;
  if (!rewriter.is_kept(node)) return false;
  if (is_ge(rewriter.model()) || index.graph_of(node) != main_graph) return true;
  const auto names_it = [&](const Declaration& entry) { return is_own(index.value_of(entry)); };
  return std::ranges::any_of(rewriter.model().signatures, [&](const ModelSignature& signature) {
    return std::ranges::any_of(signature.inputs, names_it) ||
           std::ranges::any_of(signature.outputs, names_it);
  });
}

void require_lowerable(Rewriter& rewriter, NodeId node) {
  const Index& index = rewriter.index();
  const auto refuse = [&](std::string_view fault) {
    throw Refusal(fmt::format("{} {}", describe(index[node]), fault), node);
  };
  const auto inputs = index.inputs(node);
  if (inputs.size() != 2 || !inputs[0] || !inputs[1])
    refuse("must have its data and its predicate, and no other input");
  if (index.outputs(node).size() > 2) refuse("has more than two outputs");
  if (is_known_outside(rewriter, node))
    refuse("is fetched by its name, and would be deleted; fetch an Identity of it");
}

/// Turns the plan for one graph into edits.
class SwitchLowering {
 public:
  SwitchLowering(Rewriter& rewriter, GraphId graph, bool splits_by_fused_group)
      : rewriter_(&rewriter),
        index_(&rewriter.index()),
        graph_(graph),
        plan_(*index_, graph, splits_by_fused_group) {}

  void run() {
    for (const NodeId node : plan_.switches()) require_boolean_predicate(node);
    for (const SwitchGroup& group : plan_.groups()) add_group(group);
    for (std::size_t position = 0; position < group_nodes_.size(); ++position) {
      NodeDraft& cast = *group_nodes_[position].cast;
      add_names(plan_.groups()[position].control_inputs, cast.control_inputs);
      drop_repeats(cast.control_inputs);
    }
    for (const NodeId node : (*index_)[graph_].nodes) {
      if (const SwitchPlan::SwitchInfo* member = plan_.member(node)) {
        if (member->deviation) report(node, *member);
        rewriter_->remove(node);
      } else if (is_unused_copy(node)) {
        rewriter_->remove(node);
      } else {
        rewire(node);
        renumber(node);
      }
    }
  }

 private:
  struct GroupNodes {
    NodeDraft* cast = nullptr;
    Name active;
    std::array<Name, 2> branches;
  };

  [[nodiscard]] const Type& type(ValueId value) const { return rewriter_->checked().type(value); }

  void require_boolean_predicate(NodeId node) {
    const ValueId predicate = plan_.member(node)->predicate;
    const DType dtype = type(predicate).dtype;
    if (dtype == DType::boolean || dtype == DType::unknown) return;
    throw Refusal(fmt::format("the predicate '{}' of {} is {}, and GE lowers only a bool",
                              (*index_)[predicate].name, describe((*index_)[node]), dtype),
                  node);
  }

  void add_group(const SwitchGroup& group) {
    const ValueEntry& predicate = (*index_)[group.predicate];
    const Name stem = predicate.producer ? (*index_)[predicate.producer].name : predicate.name;
    const NodeId place = group.members.front();
    Type flag = type(group.predicate);
    flag.kind = TypeKind::tensor;
    flag.dtype = DType::boolean;
    Type number = flag;
    number.dtype = DType::int32;

    NodeDraft& cast = add_ge_node(*rewriter_, place, "Cast", fmt::format("{}_Cast", stem), {predicate.name});
    cast.set_integer("DstT", ge::api_number(DType::int32))
        .set_integer("SrcT", ge::api_number(DType::boolean));
    cast.set_integer("dst_type", ge::api_number(DType::int32)).set_flag("truncate", false);
    state_ge_types(rewriter_->model(), cast, {&flag, 1}, {&number, 1});
    const std::optional<std::int64_t> flow_group = unite_flow_groups(group);
    const NodeDraft& active = add_stream_active(*rewriter_, place, stem, cast.name, cast.name, flow_group);

    GroupNodes& made = group_nodes_.emplace_back(&cast, active.name);
    for (std::size_t output = 0; output < 2; ++output) {
      if (!group.first_switch.at(output)) continue;
      NodeDraft& branch = add_branch(group, stem, output, number);
      if (flow_group) sort_attributes(branch.set_integer(flow_group_attribute, *flow_group));
      made.branches.at(output) = branch.name;
    }
  }

  /// Adds a StreamSwitch, and the Constant that it compares with, to the group that was added last.
  NodeDraft& add_branch(const SwitchGroup& group, Name stem, std::size_t output, const Type& number) {
    const GroupNodes& made = group_nodes_.back();
    const NodeId place = group.members.front();
    const Node& first_switch = (*index_)[group.first_switch.at(output)];
    const char suffix = output == 0 ? 'f' : 't';
    const Name name = rewriter_->fresh_name(fmt::format("{}/StreamSwitch_{}", stem, suffix));

    Type scalar = number;
    scalar.shape = Dims();
    const std::array<char, sizeof(std::int32_t)> bytes{static_cast<char>(output)};
    NodeDraft& constant =
        add_ge_node(*rewriter_, place, "Constant", fmt::format("{}_Constant_{}", name, suffix), {});
    constant.set_tensor("value", rewriter_->make_tensor(DType::int32, {}, {bytes.data(), bytes.size()}));
    state_ge_types(rewriter_->model(), constant, {}, {&scalar, 1});

    NodeDraft& branch =
        add_ge_node(*rewriter_, place, "StreamSwitch", name, {made.cast->output(), constant.output()});
    branch.control_inputs = {made.active};
    for (const std::string_view inherited : {"_hccl_fused_group", "_stream_switch_type"}) {
      if (const Attribute* attribute = first_switch.attribute(inherited)) branch.set(*attribute);
    }
    branch.set_string("_original_node_name", first_switch.name.text())
        .set_string("_stream_label", made.cast->name.text());
    // Zero stands for int32, and for a test of equality.
    branch.set_integer("_switch_data_type", 0).set_flag("_switch_true_branch_flag", output == 1);
    branch.set_integer("switch_condition", 0);
    state_ge_types(rewriter_->model(), branch, std::array{number, scalar}, {});
    branch.origins = {&first_switch};
    for (const NodeId member : group.members) {
      const auto outputs = index_->outputs(member);
      if (output < outputs.size() && (*index_)[outputs[output]].reads > 0) branch.from((*index_)[member]);
    }
    return branch;
  }

  /// GE numbers its control-flow groups. Switches that are lowered together all get the number of the first.
  std::optional<std::int64_t> unite_flow_groups(const SwitchGroup& group) {
    std::optional<std::int64_t> first;
    for (const NodeId member : group.members) {
      const std::optional<std::int64_t> own = (*index_)[member].integer(flow_group_attribute);
      if (!first) first = own;
      if (own && own != first) new_flow_groups_[*own] = *first;
    }
    return first;
  }

  void renumber(NodeId node) {
    const std::optional<std::int64_t> own = (*index_)[node].integer(flow_group_attribute);
    if (own && new_flow_groups_.contains(*own))
      rewriter_->edit(node).set_integer(flow_group_attribute, new_flow_groups_.at(*own));
  }

  [[nodiscard]] Name name_of(ControlInput control) const {
    if (control.kind == ControlInput::Kind::node) return (*index_)[NodeId(control.target)].name;
    const GroupNodes& made = group_nodes_[control.target];
    return control.kind == ControlInput::Kind::active
               ? made.active
               : made.branches.at(control.kind == ControlInput::Kind::on_true ? 1 : 0);
  }

  void add_names(std::span<const ControlInput> control_inputs, std::vector<Name>& names) const {
    for (const ControlInput control : control_inputs) names.push_back(name_of(control));
  }

  /// Whether it is a MemcpyAsync that only carried a predicate.
  [[nodiscard]] bool is_unused_copy(NodeId node) const {
    if (!is_copy((*index_)[node]) || index_->outputs(node).size() != 1 ||
        !index_->control_outputs(node).empty())
      return false;
    const ValueId copy = index_->outputs(node)[0];
    const auto is_bypassed = [&](const Use& use) {
      const SwitchPlan::SwitchInfo* reader = plan_.member(use.node);
      return reader != nullptr && use.slot == 1 && reader->predicate != copy;
    };
    return !rewriter_->is_graph_output(copy) && std::ranges::all_of(index_->uses(copy), is_bypassed);
  }

  void rewire(NodeId node) {
    bool follows_switch = false;
    index_->for_each_dependency(node,
                                [&](NodeId before) { follows_switch |= plan_.member(before) != nullptr; });
    if (!follows_switch) return;

    NodeDraft& draft = rewriter_->edit(node);
    std::vector<Name> awaited;
    for (std::size_t slot = 0; slot < draft.control_inputs.size(); ++slot) {
      const NodeId before = index_->control_inputs(node)[slot];
      std::vector<ControlInput> control_inputs;
      if (before) plan_.add_controls_for_edge(node, before, control_inputs);
      if (!before) awaited.push_back(draft.control_inputs[slot]);
      add_names(control_inputs, awaited);
    }
    for (std::size_t slot = 0; slot < draft.inputs.size(); ++slot) {
      const ValueId input = index_->inputs(node)[slot];
      const SwitchPlan::SwitchInfo* switch_of = plan_.switch_of(input);
      if (switch_of == nullptr) continue;
      std::vector<ControlInput> control_inputs;
      plan_.add_controls_for_read(input, control_inputs);
      std::vector<Name> controls;
      add_names(control_inputs, controls);
      drop_repeats(controls);
      draft.inputs[slot] = (*index_)[switch_of->source].name;
      // A Merge runs as soon as any one of its control inputs has. Where this input needs several nodes to
      // have run, an Identity waits for them all.
      if ((controls.size() > 1 || switch_of->may_lack_source) && is_merge((*index_)[node])) {
        draft.inputs[slot] = add_identity_after(node, switch_of->source, std::move(controls));
      } else {
        awaited.append_range(controls);
      }
    }
    drop_repeats(awaited);
    draft.control_inputs = std::move(awaited);
  }

  Name add_identity_after(NodeId merge, ValueId source, std::vector<Name> controls) {
    const std::string name = fmt::format("{}_Identity", (*index_)[merge].name);
    NodeDraft& identity = add_ge_node(*rewriter_, merge, "Identity", name, {(*index_)[source].name});
    identity.control_inputs = std::move(controls);
    state_ge_types(rewriter_->model(), identity, {&type(source), 1}, {&type(source), 1});
    return identity.output();
  }

  void report(NodeId node, const SwitchPlan::SwitchInfo& member) {
    const std::string subject = describe((*index_)[node]);
    const Name predicate = (*index_)[member.predicate].name;
    const Name awaited = name_of(member.deviation->control);
    std::string message;
    const CodedRule* rule = &hazard::switch_shared_wait;
    switch (member.deviation->cause) {
      case Deviation::Cause::narrower_branch:
        message = fmt::format(
            "{} waits for '{}', which does not always run when the other Switches of '{}' do; GE would make "
            "them all wait for it",
            subject, awaited, predicate);
        break;
      case Deviation::Cause::cycle:
        message = fmt::format(
            "{} waits for '{}'; GE would make all Switches of '{}' wait for it, which closes a cycle",
            subject, awaited, predicate);
        break;
      case Deviation::Cause::opposite_branch:
        message = fmt::format(
            "{} lies in one branch of '{}' and is read on the other, by nodes that never run; GE would run "
            "them",
            subject, predicate);
        rule = &hazard::switch_opposite_branch;
        break;
      case Deviation::Cause::dropped_edge:
        message = fmt::format(
            "{} waits for '{}', which follows from a Switch of '{}'; GE would drop that edge for the first "
            "branch that is read",
            subject, (*index_)[NodeId(member.deviation->control.target)].name, predicate);
        rule = &hazard::switch_dropped_edge;
        break;
    }
    report_hazard(*rewriter_, node, *rule, std::move(message));
  }

  Rewriter* rewriter_;
  const Index* index_;
  GraphId graph_;
  SwitchPlan plan_;
  /// Parallel to the plan's groups.
  std::vector<GroupNodes> group_nodes_;
  std::unordered_map<std::int64_t, std::int64_t> new_flow_groups_;
};

}  // namespace

void switch_to_stream(Rewriter& rewriter, const PassOptions& options) {
  rewriter.keep_unread();
  const Index& index = rewriter.index();
  for (const GraphId graph : index.graphs()) {
    bool has_switches = false;
    for (const NodeId node : index[graph].nodes) {
      if (!is_switch(index[node])) continue;
      require_lowerable(rewriter, node);
      has_switches = true;
    }
    if (has_switches) SwitchLowering(rewriter, graph, options.flag("tailing")).run();
    rewriter.task().throw_if_cancelled();
  }
}

}  // namespace graphlens::ascend
