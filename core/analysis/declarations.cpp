#include "core/analysis/declarations.h"

#include <algorithm>
#include <unordered_map>
#include <utility>

#include "core/analysis/input_shape.h"
#include "core/diagnostics/quirks.h"
#include "core/ops/evaluate.h"

namespace graphlens {
namespace {

/// Whether the one size that each leaves open stands at another axis: the statement then has its axes mixed
/// up.
bool misplaces_open_size(const Dims& stated, const Dims& computed) {
  const auto only_open_axis = [](const Dims& dims) {
    const bool has_one = std::ranges::count_if(dims, &Dim::is_number) + 1 == std::ssize(dims);
    return has_one ? std::optional(std::ranges::find_if_not(dims, &Dim::is_number) - dims.begin())
                   : std::nullopt;
  };
  const auto stated_axis = only_open_axis(stated);
  const auto computed_axis = only_open_axis(computed);
  return stated_axis && computed_axis && stated_axis != computed_axis;
}

/// One symbol cannot stand for a size of each element of a sequence.
Type without_symbols(Type type) {
  if (type.shape) std::ranges::replace_if(*type.shape, &Dim::is_symbolic, Dim());
  if (type.element) type.element = std::make_shared<const Type>(without_symbols(*type.element));
  return type;
}

}  // namespace

MainInputs main_input_facts(const Index& index, const AnalysisOptions& options, DeclarationUse& use) {
  const GraphEntry& graph = index[main_graph];
  std::vector<Type> types;
  types.reserve(graph.inputs.size());
  std::unordered_map<std::string_view, ValueId> listed;
  for (const ValueId input : graph.inputs) {
    Type& type = types.emplace_back(type_of(graph.graph->inputs[types.size()]->type));
    if (type.element && !options.allows_assumptions) type = without_symbols(type);
    if (!options.input_shapes.empty()) listed.emplace(index[input].name.text(), input);
  }

  MainInputs inputs;
  const bool uses_declarations =
      options.use_declarations || index.model().dialect->wiring_rules().stated_types_hold;
  use = uses_declarations ? DeclarationUse::full : DeclarationUse::ignored;
  for (const InputShape& given : options.input_shapes) {
    const ValueId input =
        listed.contains(given.name) ? listed.at(given.name) : require_input(index, given.name);
    const NodeId node = index[input].producer;
    Type type = node ? stated_input_type(index, input) : types[graph.values.position_of(input)];
    if (!type.is_tensor() && type.kind != TypeKind::unknown) {
      throw OptionError(fmt::format("input '{}' is {}, which has no shape to set", given.name, type));
    }
    if (type.shape == given.dims) continue;
    use = std::min(use, only_binds(type.shape, given.dims) ? DeclarationUse::unchecked_shapes
                                                           : DeclarationUse::dtypes_only);
    type.kind = TypeKind::tensor;
    type.shape = given.dims;
    if (node) {
      inputs.shapes[node] = given.dims;
    } else {
      types[graph.values.position_of(input)] = std::move(type);
    }
  }

  inputs.facts.reserve(types.size());
  for (Type& type : types) inputs.facts.push_back(share({std::move(type)}));
  return inputs;
}

FactPtr as_stated(const FactPtr& computed, const Declaration& declaration, DeclarationUse use) {
  Type stated = type_of(declaration.type);
  if (use == DeclarationUse::dtypes_only) stated = without_shapes(std::move(stated));
  const bool agree = !dtypes_conflict(computed->type, stated) && !shapes_conflict(computed->type, stated);
  if (!agree) return share({std::move(stated)});
  return with_type(computed, refine(std::move(stated), computed->type));
}

FactPtr reconcile(const FactPtr& computed, const Node& node, const Declaration& declaration,
                  DeclarationUse use, std::uint32_t slot, std::vector<Finding>& findings) {
  Type stated = type_of(declaration.type);
  if (use == DeclarationUse::dtypes_only) stated = without_shapes(std::move(stated));
  const bool has_wrong_dtype = dtypes_conflict(computed->type, stated);
  if (!has_wrong_dtype && !shapes_conflict(computed->type, stated)) {
    // Trips and branches are decided at run time: a stated number is that of the run that was traced.
    if (computed->type.shape && stated.shape &&
        (node.has_subgraphs || misplaces_open_size(*stated.shape, *computed->type.shape)))
      std::ranges::replace_if(*stated.shape, &Dim::is_number, Dim());
    return with_type(computed, refine(computed->type, stated));
  }
  if (!has_wrong_dtype && use != DeclarationUse::full) return computed;

  if (!has_error(findings)) {
    // Some formats state shapes alone.
    if (stated.is_tensor() && stated.dtype == DType::unknown) stated.dtype = computed->type.dtype;
    findings.push_back({.code = has_wrong_dtype ? Code::type_mismatch : Code::shape_mismatch,
                        .message = fmt::format("computes {} for '{}', but the model declares it as {}",
                                               computed->type, node.outputs[slot], stated),
                        .part = Part::output,
                        .slot = slot,
                        .quirk = has_wrong_dtype ? std::string_view() : quirks::stale_shape,
                        .depends_on_shapes = !has_wrong_dtype,
                        .contradicts_declaration = true});
  }
  Type agreed = common_type(computed->type, refine(stated, computed->type));
  return share({std::move(agreed)});
}

}  // namespace graphlens
