#include <fmt/format.h>

#include <algorithm>

#include "core/diagnostics/quirks.h"
#include "frontends/onnx/checks/checks.h"

namespace graphlens::onnx {
namespace {

bool lacks_dtype(const DeclaredType& type) {
  if (type.element != nullptr && lacks_dtype(*type.element)) return true;
  const bool needs_one =
      type.kind == TypeKind::tensor || type.kind == TypeKind::sparse_tensor || type.kind == TypeKind::map;
  return needs_one && type.dtype == DType::unknown;
}

void check_boundary(const Declaration& declaration, const Anchor& at, std::vector<Diagnostic>& found) {
  const DeclaredType& type = declaration.type;
  const std::string subject =
      fmt::format("{} '{}'", at.part == Part::graph_input ? "input" : "output", declaration.name);
  const bool is_main = at.graph == main_graph;
  if (lacks_dtype(type)) {
    found.push_back(
        {.code = Code::invalid_dtype,
         .at = at,
         .message = fmt::format("{} is declared as a tensor with no valid dtype", subject),
         .help = is_main ? "State its dtype." : "State its dtype, or leave its type out altogether."});
  } else if (is_main && type.kind == TypeKind::unknown) {
    found.push_back({.code = Code::invalid_dtype,
                     .at = at,
                     .message = fmt::format("{} of the main graph has no type", subject),
                     .quirk = at.part == Part::graph_output ? quirks::untyped_output : std::string_view()});
  } else if (is_main && type.kind == TypeKind::tensor && !type.has_shape) {
    found.push_back({.code = Code::invalid_shape,
                     .severity = Severity::warning,
                     .at = at,
                     .message = fmt::format("{} of the main graph declares no shape", subject),
                     .help = "ONNX's checker demands at least the rank; most runtimes do not."});
  }
  // -1 is widely written for "unknown".
  const auto wrong =
      std::ranges::find_if(type.dims, [](const DeclaredDim& dim) { return dim.size.value_or(0) < -1; });
  if (wrong == type.dims.end()) return;
  found.push_back({.code = Code::invalid_shape,
                   .severity = Severity::warning,
                   .at = at,
                   .message = fmt::format("{} declares a size of {}, which is read as unknown", subject,
                                          wrong->size.value_or(0))});
}

/// For a declaration of an input or an initializer, which no node computes.
void check_against_source(const Analysis& analysis, const Type& source, std::string_view source_kind,
                          const Declaration& declaration, const Anchor& at, std::vector<Diagnostic>& found) {
  const Type declared = type_of(declaration.type);
  const bool has_wrong_dtype = dtypes_conflict(source, declared);
  if (!has_wrong_dtype && (!shapes_conflict(source, declared) || !analysis.given_shapes().empty())) return;
  // Runtimes go by the tensor itself, unless it is the default of an input.
  const bool is_default = std::ranges::contains(analysis.index()[at.graph].graph->inputs, &declaration);
  found.push_back({.code = has_wrong_dtype ? Code::type_mismatch : Code::shape_mismatch,
                   .at = at,
                   .message = fmt::format("{} '{}' is {}, but the model declares it as {}", source_kind,
                                          declaration.name, source, declared),
                   .quirk = has_wrong_dtype || is_default ? std::string_view() : quirks::stale_shape});
}

void check_initializers(const Analysis& analysis, GraphId graph, std::vector<Diagnostic>& found) {
  const Index& index = analysis.index();
  for (const ValueId value : index[graph].values) {
    const ValueEntry& entry = index[value];
    if (entry.producer) break;
    if (entry.initializer == nullptr || entry.declaration == nullptr) continue;
    const std::size_t before = found.size();
    check_against_source(analysis, fact_of(*entry.initializer).type, "initializer", *entry.declaration,
                         at_value(index, value), found);
    if (found.size() > before && entry.kind == ValueKind::initializer &&
        !std::ranges::contains(index[graph].outputs, value)) {
      found.back().fixes.push_back({.title = fmt::format("Drop the declared type of '{}'", entry.name),
                                    .safe = true,
                                    .edit = edit::RemoveDeclaration{value}});
    }
  }
}

}  // namespace

void check_declared_types(const Analysis& analysis, std::vector<Diagnostic>& found) {
  const Index& index = analysis.index();
  for (const GraphId graph : index.graphs()) {
    const GraphEntry& entry = index[graph];
    std::uint32_t slot = 0;
    for (const Declaration* input : entry.graph->inputs) {
      check_boundary(
          *input, {.part = Part::graph_input, .graph = graph, .slot = slot++, .value = input->name}, found);
    }
    slot = 0;
    for (const Declaration* output : entry.graph->outputs) {
      const ValueId value = entry.outputs[slot];
      const Anchor at{.part = Part::graph_output, .graph = graph, .slot = slot++, .value = output->name};
      if (value) check_boundary(*output, at, found);
      if (value && graph == main_graph && index[value].kind == ValueKind::input)
        check_against_source(analysis, analysis.type(value), "input", *output, at, found);
    }
    if (analysis.options().use_declarations) check_initializers(analysis, graph, found);
  }
}

}  // namespace graphlens::onnx
