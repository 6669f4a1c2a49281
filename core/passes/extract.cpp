#include "core/passes/extract.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/passes/liveness.h"

namespace graphlens {
namespace {

bool contains(const std::vector<ValueId>& values, ValueId value) {
  return std::ranges::find(values, value) != values.end();
}

const Declaration* declare_port(Rewriter& rewriter, const Analysis& analysis, ValueId value) {
  const ValueEntry& entry = analysis.index()[value];
  rewriter.drop_declaration(value);
  const bool is_port = entry.kind == ValueKind::input || rewriter.is_graph_output(value);
  if (is_port && analysis.options().input_shapes.empty()) return entry.declaration;

  const Type& type = analysis.type(value);
  if (type.kind == TypeKind::unknown || (type.is_tensor() && type.dtype == DType::unknown)) {
    throw Refusal(
        fmt::format("the type of '{}' is not known, and a model must state those of its inputs and "
                    "outputs; cut elsewhere, or declare the op that it follows from in graphlens.toml",
                    entry.name),
        entry.producer);
  }
  return rewriter.make_declaration(entry.name, type);
}

/// Takes the value's name from whatever defined it.
void undefine(Rewriter& rewriter, const Liveness& live, ValueId value) {
  const ValueEntry& entry = rewriter.index()[value];
  if (is_weight(rewriter.index(), value)) rewriter.remove_initializer(value);
  if (!entry.producer || !live.needs(entry.producer)) return;
  const std::size_t slot = rewriter.index().outputs(entry.producer).position_of(value);
  rewriter.edit(entry.producer).outputs[slot] = rewriter.fresh_name(fmt::format("{}_unused", entry.name));
}

}  // namespace

ModelPtr extract(const AnalysisPtr& analysis, const Backend& backend, const Cut& cut) {
  WorkingModel working(analysis);
  Rewriter rewriter(working, backend);
  const Index& index = analysis->index();
  const Liveness live(rewriter, cut.outputs, cut.inputs);
  live.remove_the_rest(rewriter);

  std::vector<const Declaration*>& inputs = rewriter.edit_inputs(main_graph);
  inputs.clear();
  for (const ValueId value : cut.inputs) {
    inputs.push_back(declare_port(rewriter, *analysis, value));
    undefine(rewriter, live, value);
  }
  for (const ValueId value : index[main_graph].inputs) {
    if (live.needs(value) && !contains(cut.inputs, value))
      inputs.push_back(declare_port(rewriter, *analysis, value));
  }
  std::vector<const Declaration*>& outputs = rewriter.edit_outputs(main_graph);
  outputs.clear();
  for (const ValueId value : cut.outputs) outputs.push_back(declare_port(rewriter, *analysis, value));

  Origins origins(index);
  const ModelPtr part = rewriter.finish(origins);
  return part ? part : analysis->shared_model();
}

}  // namespace graphlens
