#include <fmt/format.h>

#include <algorithm>
#include <unordered_set>

#include "core/index/labels.h"
#include "frontends/tensorflow/checks/checks.h"

namespace graphlens::tensorflow {

// Only a warning: Python's importer refuses such a graph, but a session in C++ runs it.
void check_colocations(const Analysis& analysis, std::vector<Diagnostic>& found) {
  constexpr std::string_view prefix = "loc:@";
  const Index& index = analysis.index();
  const Store& store = analysis.model().store;
  const Name attribute = store.find("_class");
  if (attribute.empty()) return;
  std::vector<bool> names_node(store.name_count());
  for (const NodeId node : index[main_graph].nodes) names_node[index[node].name.id()] = true;

  std::unordered_set<std::string_view> reported;
  for (const NodeId node : index[main_graph].nodes) {
    const Node& record = index[node];
    const auto groups = std::ranges::find(record.attributes, attribute, &Attribute::name);
    if (groups == record.attributes.end()) continue;
    for (const std::string_view group : groups->strings()) {
      if (!group.starts_with(prefix)) continue;
      const std::string_view other = group.substr(prefix.size());
      if (names_node[store.find(other).id()] || !reported.insert(other).second) continue;
      found.push_back(
          {.code = Code::invalid_attribute,
           .severity = Severity::warning,
           .at = at_node(index, node, Part::attribute,
                         static_cast<std::size_t>(groups - record.attributes.begin())),
           .message = fmt::format("{} is to be placed with '{}', but no node has that name", describe(record),
                                  other),
           .help = "import_graph_def refuses the graph. Drop that name from each '_class' attribute."});
    }
  }
}

}  // namespace graphlens::tensorflow
