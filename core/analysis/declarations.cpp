#include "core/analysis/declarations.h"

#include <algorithm>
#include <utility>

#include "core/diagnostics/quirks.h"
#include "core/ops/evaluate.h"
#include "core/support/spelling.h"

namespace graphlens {
namespace {

std::size_t position_of_input(const Graph& graph, const std::string& name) {
  Speller speller(name);
  std::string names;
  for (std::size_t position = 0; position < graph.inputs.size(); ++position) {
    const Name input = graph.inputs[position]->name;
    if (input == name) return position;
    speller.consider(input.text());
    if (position < 8) names += fmt::format("{}'{}'", names.empty() ? "; its inputs are " : ", ", input);
  }
  if (graph.inputs.size() > 8) names += " and more";
  throw OptionError(fmt::format("the model has no input '{}'{}", name,
                                speller.nearest().empty() ? names : did_you_mean(speller)));
}

/// Whether `dims` only give numbers to sizes that `stated` leaves open.
bool only_binds(const Shape& stated, const Dims& dims) {
  return !stated || std::ranges::equal(*stated, dims, [](const Dim& was, const Dim& is) {
    return !was.is_number() || was == is;
  });
}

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

}  // namespace

std::vector<FactPtr> main_input_facts(const Index& index, const AnalysisOptions& options,
                                      DeclarationUse& use) {
  const Graph& graph = index.model().main;
  std::vector<Type> types;
  types.reserve(graph.inputs.size());
  for (const Declaration* input : graph.inputs) types.push_back(type_of(input->type));

  use = options.use_declarations ? DeclarationUse::full : DeclarationUse::ignored;
  for (const InputShape& given : options.input_shapes) {
    Type& type = types[position_of_input(graph, given.name)];
    if (!type.is_tensor() && type.kind != TypeKind::unknown) {
      throw OptionError(fmt::format("input '{}' is {}, which has no shape to set", given.name, type));
    }
    if (type.shape == given.dims) continue;
    use = std::min(use, only_binds(type.shape, given.dims) ? DeclarationUse::unchecked_shapes
                                                           : DeclarationUse::dtypes_only);
    type.kind = TypeKind::tensor;
    type.shape = given.dims;
  }

  std::vector<FactPtr> facts;
  facts.reserve(types.size());
  for (Type& type : types) facts.push_back(share({std::move(type)}));
  return facts;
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
    Type refined = refine(computed->type, stated);
    return refined == computed->type ? computed
                                     : share({std::move(refined), computed->elements, computed->reals});
  }
  if (!has_wrong_dtype && use != DeclarationUse::full) return computed;

  if (!has_error(findings)) {
    findings.push_back({.code = has_wrong_dtype ? Code::type_mismatch : Code::shape_mismatch,
                        .message = fmt::format("computes {} for '{}', but the model declares it as {}",
                                               computed->type, declaration.name, stated),
                        .part = Part::output,
                        .slot = slot,
                        .quirk = has_wrong_dtype ? std::string_view() : quirks::stale_shape,
                        .rests_on_shapes = !has_wrong_dtype,
                        .contradicts_declaration = true});
  }
  Type agreed = common_type(computed->type, refine(stated, computed->type));
  return share({std::move(agreed)});
}

}  // namespace graphlens
