#include <fmt/format.h>

#include <algorithm>

#include "core/index/labels.h"
#include "frontends/tensorflow/checks/checks.h"

namespace graphlens::tensorflow {

// The reader turns `_output_shapes` into the node's declared types if it has one shape for each output, so
// the attribute remains only if its length is wrong. TensorFlow checks it only in the main graph, and accepts
// a list that is too long.
void check_stated_shapes(const Analysis& analysis, const NodeKinds& kinds, std::vector<Diagnostic>& found) {
  const Index& index = analysis.index();
  const Name name = analysis.model().store.find("_output_shapes");
  if (name.empty()) return;
  for (const NodeId node : index[main_graph].nodes) {
    const Node& record = index[node];
    const auto stated = std::ranges::find(record.attributes, name, &Attribute::name);
    if (stated == record.attributes.end() || !stated->type.is_list ||
        stated->types().size() != stated->size() || kinds[node].def == nullptr)
      continue;
    const std::size_t count = tensor_count(kinds[node].def->outputs, record.attributes).value_or(0);
    if (stated->size() >= count) continue;
    found.push_back(
        {.code = Code::invalid_attribute,
         .at = at_node(index, node, Part::attribute,
                       static_cast<std::size_t>(stated - record.attributes.begin())),
         .message = fmt::format("{} has {} output{}, but its '_output_shapes' has a shape for only {}",
                                describe(record), count, count == 1 ? "" : "s", stated->size()),
         .help = "Drop the attribute: TensorFlow infers the shapes again."});
  }
}

}  // namespace graphlens::tensorflow
