#include <fmt/format.h>

#include <algorithm>

#include "core/analysis/input_shape.h"
#include "core/passes/name_list.h"
#include "core/passes/op.h"
#include "frontends/onnx/passes/list.h"
#include "frontends/onnx/versions.h"

namespace graphlens::onnx::passes {
namespace {

bool takes_int32_alike(const Op& reader, std::size_t slot) {
  return slot == 0 ? reader.is({"Cast", "Shape", "Size"})
                   : slot == 1 && reader.is({"Gather", "GatherElements", "ScatterElements"});
}

std::string_view obstacle_to_narrowing(Rewriter& rewriter, ValueId input) {
  const ValueEntry& entry = rewriter.index()[input];
  if (entry.initializer != nullptr) return "has a default";
  if (entry.reads != rewriter.index().uses(input).size()) return "is also an output";
  if (rewriter.is_in_training(input)) return "is used in training";
  return entry.is_ambiguous ? "shares its name with another value" : "";
}

/// Sums and products could overflow in int32, so all other readers get int64 as before.
void narrow_input(Rewriter& rewriter, ValueId input, Type type) {
  const Name name = rewriter.name_of(input);
  type.dtype = DType::int32;
  rewriter.restate(input, type);
  Name wide;
  for (const Use& use : rewriter.index().uses(input)) {
    if (takes_int32_alike(Op::standard(rewriter, use.node), use.slot)) continue;
    if (wide.empty()) {
      // A model of ai.onnx.ml alone need not import the default domain.
      if (!std::ranges::contains(rewriter.model().opsets, Name(), &OpsetImport::domain))
        rewriter.import_opset(main_graph, {}, usual_opset({}, rewriter.model().ir_version));
      NodeDraft& cast = rewriter.prepend(main_graph, "Cast", {name});
      rewriter.backend().make_cast(cast, DType::int64);
      cast.outputs = {wide = rewriter.fresh_name(fmt::format("{}_int64", name))};
    }
    rewriter.edit(use.node).inputs[use.slot] = wide;
  }
}

void narrow_inputs(Rewriter& rewriter, const PassOptions& options) {
  const Index& index = rewriter.index();
  std::vector<ValueId> named;
  for (const std::string& name : listed_names(
           options, [&](std::string_view each) { return static_cast<bool>(find_input(index, each)); }))
    named.push_back(require_input(index, name));

  for (const ValueId input : index[main_graph].inputs) {
    if (named.empty() ? is_weight(index, input) : !std::ranges::contains(named, input)) continue;
    const Type type = stated_input_type(index, input);
    const bool is_wide = type.kind == TypeKind::tensor && type.dtype == DType::int64;
    if (!is_wide && (named.empty() || type.dtype == DType::int32)) continue;
    const std::string_view obstacle =
        is_wide ? obstacle_to_narrowing(rewriter, input) : "is no tensor of int64";
    if (obstacle.empty()) {
      narrow_input(rewriter, input, type);
      continue;
    }
    std::string reason = fmt::format("the input '{}' {}", index[input].name, obstacle);
    if (!named.empty()) throw Refusal(reason);
    rewriter.skip({}, std::move(reason));
  }
}

}  // namespace

Pass narrow_inputs_pass() {
  return {.name = "narrow-inputs",
          .summary = "Make int64 inputs int32",
          .run = narrow_inputs,
          .repeats = false,
          .takes_any_keys = true};
}

}  // namespace graphlens::onnx::passes
