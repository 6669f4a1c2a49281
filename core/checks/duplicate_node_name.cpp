#include <fmt/format.h>

#include <algorithm>

#include "core/diagnostics/check.h"
#include "core/diagnostics/quirks.h"
#include "core/index/labels.h"

namespace graphlens {
namespace {

/// Where edges name nodes, a new name also decides which of the two they mean.
bool is_safe_to_rename(const Index& index, NodeId first, NodeId second) {
  if (!index.names_identify_nodes()) return true;
  const auto is_unreferenced = [&](NodeId node) {
    return index.control_outputs(node).empty() &&
           std::ranges::all_of(index.outputs(node), [&](ValueId value) { return index[value].reads == 0; });
  };
  if (is_unreferenced(first) && is_unreferenced(second)) return true;
  // `encoded` leaves out large tensors, so equal bytes prove equal nodes only if there are none.
  const auto is_whole = [](const Attribute& attribute) {
    return std::ranges::all_of(attribute.tensors(),
                               [](const Tensor* tensor) { return tensor->place == DataPlace::memory; });
  };
  return !index[first].encoded.empty() && index[first].encoded == index[second].encoded &&
         std::ranges::all_of(index[first].attributes, is_whole);
}

/// Runtimes turn a Constant into an initializer before they compare the names of nodes.
bool is_dropped_on_load(const Index& index, NodeId node) {
  return !index.names_identify_nodes() && index.is_literal(node);
}

void check_node_names(const CheckContext& context) {
  const auto& [analysis, index, task, found] = context;
  std::vector<NodeId> named(index.model().store.name_count());
  for (const GraphId graph : index.graphs()) {
    const IdRange<NodeId> nodes = index[graph].nodes;
    for (const NodeId node : nodes) {
      const Name name = index[node].name;
      if (name.empty()) continue;
      NodeId& first = named[name.id()];
      if (!first || !nodes.contains(first)) {
        first = node;
        continue;
      }
      const bool is_harmless = is_dropped_on_load(index, first) || is_dropped_on_load(index, node);
      found.push_back(
          {.code = Code::duplicate_node_name,
           .severity = is_harmless ? Severity::warning : Severity::error,
           .at = at_node(index, node),
           .message =
               fmt::format("{} has the same name as an earlier {}", describe(index[node]), index[first].op),
           .related = {{at_node(index, first), fmt::format("an earlier node named '{}'", name)}},
           .fixes = {{.title = "Give the node a name of its own",
                      .safe = is_safe_to_rename(index, first, node),
                      .edit = edit::RenameNode{node}}},
           .quirk = index.names_identify_nodes() ? std::string_view() : quirks::repeated_node_name});
      // Further nodes of this name clash with this one, if not with the first.
      if (is_dropped_on_load(index, first) && !is_dropped_on_load(index, node)) first = node;
    }
  }
}

bool keeps_node_names(const PatchedModel& model) {
  return std::ranges::all_of(model.patch.nodes,
                             [&](NodeId node) { return model.now[node].name == model.before[node].name; });
}

}  // namespace

constexpr Check checks::duplicate_node_name{
    .summary = "Two nodes of a graph have the same name.",
    .meaning =
        "A node need not have a name, but one that it has must be unique in its graph. ONNX's "
        "checker lets this pass, and onnxruntime refuses the model. It is only a warning for a Constant, "
        "where runtimes accept it.",
    .example = R"(
main (float[4] x) => (float[4] y) {
  [act] h = Relu(x)
  [act] y = Tanh(h)
}
)",
    .fault = "[act] y",
    .mend = "[act_1] y",
    .cure =
        "`graphlens fix` renames the later node. Nothing in an ONNX model refers to a node by name, so the "
        "results do not change. Where edges do name nodes, that may take `--unsafe`.",
    .run = check_node_names,
    .stays_clean = keeps_node_names};

}  // namespace graphlens
