#include <fmt/format.h>

#include <algorithm>

#include "core/index/labels.h"
#include "frontends/tensorflow/checks/checks.h"

namespace graphlens::tensorflow {

// A list with one shape for each output has become the node's stated types, so only one of another length is
// still an attribute. TensorFlow looks at it only in the main graph, and lets a longer one pass.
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
