#include "frontends/targets/onnxruntime/loader.h"

#include <fmt/format.h>

#include <array>

#include "core/index/labels.h"

namespace graphlens::onnx::runtime {
namespace {

std::vector<Diagnostic> find_shapeless_counters(const Index& index) {
  std::vector<Diagnostic> found;
  for (const GraphId graph : index.graphs()) {
    const GraphEntry& body = index[graph];
    if (!body.owner || index[body.owner].op != "Loop" || body.graph->inputs.empty() ||
        body.graph->inputs.front()->type.has_shape)
      continue;
    found.push_back({.code = Code::converter_hazard,
                     .severity = Severity::error,
                     .at = at_node(index, body.owner, Part::op),
                     .message = fmt::format("onnxruntime fails to run {}: its body states no shape for '{}'",
                                            describe(index[body.owner]), body.graph->inputs.front()->name),
                     .help = std::string(loop_counter_shape.cure),
                     .rule = std::string(loop_counter_shape.name)});
  }
  return found;
}

std::vector<Diagnostic> find_load_hazards(const Analysis& analysis, const Task& task) {
  std::vector<Diagnostic> found = find_believed_shapes(analysis, task);
  found.append_range(find_untaken_faults(analysis, task));
  found.append_range(find_shapeless_counters(analysis.index()));
  return found;
}

}  // namespace

const Converter loader{.find_hazards = find_load_hazards};

std::span<const CodedRule> coded_rules() {
  static constexpr std::array all{believed_shape, untaken_branch, loop_counter_shape};
  return all;
}

}  // namespace graphlens::onnx::runtime
