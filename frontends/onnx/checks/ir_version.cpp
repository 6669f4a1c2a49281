#include <fmt/format.h>

#include "core/diagnostics/quirks.h"
#include "frontends/onnx/checks/checks.h"
#include "frontends/onnx/versions.h"

namespace graphlens::onnx {
namespace {

/// ONNX gains about one IR version a year. A model only so far ahead is taken to come from a newer release.
constexpr std::int64_t plausible_lead = 3;

void check_initializers_are_inputs(const Index& index, std::vector<Diagnostic>& found) {
  ValueId first;
  std::size_t count = 0;
  bool is_in_subgraph = false;
  for (const ValueId value : index.values()) {
    if (index[value].kind != ValueKind::initializer) continue;
    if (count++ == 0) first = value;
    is_in_subgraph |= index[value].graph != main_graph;
  }
  if (count == 0) return;
  found.push_back(
      {.code = Code::ir_version,
       .at = at_value(index, first),
       .message = fmt::format("initializer '{}' is not a graph input, which IR version {} demands{}",
                              index[first].name, index.model().ir_version,
                              count > 1 ? fmt::format(" ({} initializers are not)", count) : ""),
       .help = "Set ir_version to 4 or later, or list the initializers as inputs.",
       .quirk = is_in_subgraph ? std::string_view() : quirks::initializer_not_input});
}

}  // namespace

void check_ir_version(const Analysis& analysis, std::vector<Diagnostic>& found) {
  const Model& model = analysis.model();
  const std::int64_t newest = newest_ir_version();
  if (model.ir_version <= 0) {
    found.push_back({.code = Code::ir_version,
                     .message = model.ir_version == 0
                                    ? "the model states no IR version"
                                    : fmt::format("the model states IR version {}", model.ir_version),
                     .help = "Set ir_version in the model's header; onnx.helper.make_model does."});
  } else if (model.ir_version > newest) {
    found.push_back(
        {.code = Code::ir_version,
         .severity = model.ir_version > newest + plausible_lead ? Severity::error : Severity::warning,
         .message = fmt::format("the model states IR version {}, and the newest known is {}",
                                model.ir_version, newest),
         .help = "Runtimes refuse an IR version newer than their own. Set ir_version to the oldest that has "
                 "what the model uses."});
  } else if (!has_opset_imports(model.ir_version) && !model.opsets.empty()) {
    found.push_back({.code = Code::ir_version,
                     .message = fmt::format("the model imports opsets, which IR version {} does not have",
                                            model.ir_version),
                     .help = "Set ir_version to 3 or later."});
  }
  if (initializers_must_be_inputs(model.ir_version)) check_initializers_are_inputs(analysis.index(), found);
}

}  // namespace graphlens::onnx
