#include "core/passes/extract.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/index/interface.h"
#include "core/ops/dialect.h"
#include "core/passes/needed_part.h"

namespace graphlens {
namespace {

bool contains(const std::vector<ValueId>& values, ValueId value) {
  return std::ranges::find(values, value) != values.end();
}

const Type& known_type(const Analysis& analysis, ValueId value) {
  const ValueEntry& entry = analysis.index()[value];
  const Type& type = analysis.type(value);
  if (type.kind == TypeKind::unknown || (type.is_tensor() && type.dtype == DType::unknown)) {
    throw Refusal(
        fmt::format("the type of '{}' is not known, and a model must state those of its inputs and "
                    "outputs; cut elsewhere, or declare the op that it follows from in graphlens.toml",
                    entry.name),
        entry.producer);
  }
  return type;
}

const Declaration* declare_port(Rewriter& rewriter, const Analysis& analysis, ValueId value) {
  const ValueEntry& entry = analysis.index()[value];
  rewriter.drop_declaration(value);
  const bool is_port = entry.kind == ValueKind::input || rewriter.is_graph_output(value);
  if (is_port && analysis.given_shapes().empty()) return entry.declaration;

  return rewriter.make_declaration(entry.name, known_type(analysis, value));
}
/// Removes or renames the value's definition, so that a new input can have its name.
void undefine(Rewriter& rewriter, const NeededPart& live, ValueId value) {
  const ValueEntry& entry = rewriter.index()[value];
  if (is_weight(rewriter.index(), value)) rewriter.remove_initializer(value);
  if (!entry.producer || !live.needs(entry.producer)) return;
  const std::size_t slot = rewriter.index().outputs(entry.producer).position_of(value);
  rewriter.edit(entry.producer).outputs[slot] = rewriter.fresh_name(fmt::format("{}_unused", entry.name));
}

void cut_by_lists(Rewriter& rewriter, const Analysis& analysis, const NeededPart& live, const Cut& cut) {
  const Index& index = analysis.index();
  std::vector<const Declaration*>& inputs = rewriter.edit_inputs(main_graph);
  inputs.clear();
  for (const ValueId value : cut.inputs) {
    inputs.push_back(declare_port(rewriter, analysis, value));
    undefine(rewriter, live, value);
  }
  for (const ValueId value : index[main_graph].inputs) {
    if (live.needs(value) && !contains(cut.inputs, value))
      inputs.push_back(declare_port(rewriter, analysis, value));
  }
  std::vector<const Declaration*>& outputs = rewriter.edit_outputs(main_graph);
  outputs.clear();
  for (const ValueId value : cut.outputs) outputs.push_back(declare_port(rewriter, analysis, value));
}

/// Whether the value comes from an input node that has no default, and so can stay as it is.
bool is_plain_input_node(const Index& index, ValueId value) {
  const NodeId node = index[value].producer;
  return node && index.role(node) == NodeRole::input && index.control_inputs(node).empty() &&
         std::ranges::all_of(index.inputs(node), [](ValueId input) { return !input; });
}

/// Makes an input node for the value, and returns the name that its readers are to read. It has its
/// producer's name if that is free.
Name add_input_node(Rewriter& rewriter, const Analysis& analysis, ValueId value, bool producer_stays,
                    std::size_t position) {
  const Index& index = analysis.index();
  const NodeId producer = index[value].producer;
  const bool takes_name = !producer_stays && index.outputs(producer)[0] == value;
  NodeDraft& input = rewriter.insert_before(producer, "input", {});
  if (takes_name) input.name = index[producer].name;
  if (index.outputs(producer)[0] != value) input.name = rewriter.fresh_name(index[value].name.text());
  input.set_output_count(1);
  const Type& type = known_type(analysis, value);
  rewriter.backend().make_input(input, type, position);
  rewriter.backend().state_types(input, {}, {&type, 1});
  return input.output();
}

void add_output_node(Rewriter& rewriter, const Analysis& analysis, const std::vector<ValueId>& outputs,
                     const std::vector<Name>& names) {
  if (!analysis.index()[main_graph].outputs.empty()) {
    std::vector<const Declaration*>& listed = rewriter.edit_outputs(main_graph);
    listed.clear();
    for (const Name name : names) listed.push_back(rewriter.make_declaration(name, {}));
  }
  if (NodeDraft probe(rewriter.store()); !rewriter.backend().make_output(probe)) return;
  NodeDraft& output = rewriter.append(main_graph, "output", names).set_output_count(0);
  rewriter.backend().make_output(output);
  std::vector<Type> types;
  types.reserve(outputs.size());
  for (const ValueId value : outputs) types.push_back(analysis.type(value));
  rewriter.backend().state_types(output, types, {});
}

void cut_by_nodes(Rewriter& rewriter, const Analysis& analysis, const NeededPart& live, const Cut& cut) {
  const Index& index = analysis.index();
  rewriter.keep_unread();
  std::vector<ValueId> inputs = cut.inputs;
  const std::vector<ValueId> old_inputs = inputs_of(index, main_graph);
  for (const ValueId value : old_inputs) {
    if (live.needs(index[value].producer) && !contains(cut.inputs, value)) inputs.push_back(value);
  }
  // A node that states its ports also states its place among the inputs.
  const bool are_renumbered = inputs != old_inputs && index.model().dialect->wiring_rules().stated_types_hold;
  std::vector<Name> output_names;
  output_names.reserve(cut.outputs.size());
  for (const ValueId value : cut.outputs) output_names.push_back(index[value].name);

  for (std::size_t position = 0; position < inputs.size(); ++position) {
    const ValueId value = inputs[position];
    const NodeId producer = index[value].producer;
    const bool is_input_already = is_plain_input_node(index, value) || position >= cut.inputs.size();
    if (is_input_already && !are_renumbered) {
      if (analysis.given_shapes().empty()) continue;
      rewriter.backend().make_input(rewriter.edit(producer), analysis.type(value), position);
      rewriter.restate(value, analysis.type(value));
      continue;
    }
    if (is_input_already) rewriter.remove(producer);
    const Name name =
        add_input_node(rewriter, analysis, value, live.needs(producer) && !is_input_already, position);
    if (name == index[value].name) continue;
    std::ranges::replace(output_names, index[value].name, name);
    for (const Use& use : index.uses(value)) {
      if (live.needs(use.node)) rewriter.edit(use.node).inputs[use.slot] = name;
    }
  }
  add_output_node(rewriter, analysis, cut.outputs, output_names);
}

}  // namespace

ModelPtr extract(const AnalysisPtr& analysis, const Backend& backend, const Cut& cut) {
  WorkingModel working(analysis);
  Rewriter rewriter(working, backend);
  const Index& index = analysis->index();
  NeededPart live(rewriter, cut.outputs, cut.inputs);
  for (const ValueId value : cut.inputs) {
    if (is_plain_input_node(index, value)) live.keep(index[value].producer);
  }
  live.remove_the_rest(rewriter);

  rewriter.drop_outside_references();
  (index.rules().lists_inputs_and_outputs ? cut_by_lists : cut_by_nodes)(rewriter, *analysis, live, cut);

  Origins origins(index);
  const ModelPtr part = rewriter.finish(origins);
  return part ? part : analysis->shared_model();
}

}  // namespace graphlens
