#include "core/text/node_renaming.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>

#include "core/index/labels.h"
#include "core/text/excerpt.h"
#include "core/text/node_mentions.h"

namespace graphlens {
namespace {

std::string unquoted(const std::string& text) { return text.substr(1, text.size() - 2); }

/// Finds the places of one name, as it is spelled between quotes.
class NameFinder {
 public:
  NameFinder(const Index& index, const TextFile& file, std::string spelled)
      : index_(index), file_(file), spelled_(std::move(spelled)) {}

  /// Returns whether the string at `range` starts with the name, as one that was written with escapes may
  /// not.
  bool add(const std::optional<TextRange>& range) {
    if (!range || range->begin.line != range->end.line) return false;
    const std::string_view text = file_.slice(*range);
    const std::size_t start = text.size() > 1 && text[1] == '^' ? 2 : 1;
    if (text.size() < start || !text.substr(start).starts_with(spelled_)) return false;
    add_at({range->begin.line, range->begin.column + static_cast<std::uint32_t>(start)});
    return true;
  }

  /// Nodes are also named outside the graph, as in signatures and colocation constraints.
  void add_references(const Outline& outline, GraphId graph) {
    const std::array forms{fmt::format("\"{}:", spelled_), fmt::format("@{}\"", spelled_)};
    for (std::uint32_t number = 1; number <= file_.line_count(); ++number) {
      const std::string_view line = file_.line(number);
      for (const std::string& form : forms) {
        for (std::size_t at = line.find(form); at != std::string_view::npos; at = line.find(form, at + 1)) {
          const TextPosition place{number, static_cast<std::uint32_t>(at + 2)};
          if (graph_at(outline, place) == graph && !names_another_node(line.substr(at + 1))) add_at(place);
        }
      }
    }
  }

  [[nodiscard]] std::vector<Replacement> replacements(const std::string& text) const {
    std::vector<Replacement> all;
    all.reserve(places_.size());
    for (const auto& [begin, end] : places_) all.push_back({{begin, end}, text});
    return all;
  }

 private:
  void add_at(TextPosition begin) {
    places_[begin] = {begin.line, begin.column + static_cast<std::uint32_t>(spelled_.size())};
  }

  [[nodiscard]] GraphId graph_at(const Outline& outline, TextPosition place) const {
    GraphId innermost = main_graph;
    for (std::size_t id = 1; id < std::min(outline.details.size(), index_.graphs().size()); ++id) {
      if (touches(outline.details[id].whole, place)) innermost = GraphId(id);
    }
    return innermost;
  }

  /// A name may hold a colon.
  [[nodiscard]] bool names_another_node(std::string_view rest) const {
    const std::string_view whole = rest.substr(0, rest.find('"'));
    const std::string_view node = whole.substr(0, whole.rfind(':'));
    return (whole != spelled_ && index_.find_node(whole)) || (node != spelled_ && index_.find_node(node));
  }

  const Index& index_;
  const TextFile& file_;
  std::string spelled_;
  std::map<TextPosition, TextPosition> places_;
};

std::vector<Anchor> anchors_naming(const Index& index, NodeId node) {
  std::vector<Anchor> anchors = waits_for(index, node);
  for (const ValueId value : index.outputs(node)) {
    for (const Use& use : index.uses(value))
      anchors.push_back(at_node(index, use.node, Part::input, use.slot));
  }
  return anchors;
}

}  // namespace

std::expected<std::vector<Replacement>, std::string> rename_node(const Index& index, const TextFile& file,
                                                                 const TextSyntax& syntax, NodeId node,
                                                                 std::string_view name) {
  const GraphId graph = index.graph_of(node);
  const Name old_name = index[node].name;
  if (name.empty() || name.starts_with('^') || name.contains(':'))
    return std::unexpected("a node's name must not be empty, start with '^' or hold ':'");
  for (const NodeId other : index[graph].nodes) {
    if (other != node && index[other].name == name)
      return std::unexpected(fmt::format("the name is taken by {}", describe(index[other])));
    if (other != node && index[other].name == old_name)
      return std::unexpected(fmt::format("two nodes are named '{}', so its uses may mean either", old_name));
  }
  if (std::ranges::any_of(index[graph].graph->inputs,
                          [&](const Declaration* input) { return input->name == name; }))
    return std::unexpected("the name is taken by an input");
  if (std::ranges::contains(index[graph].kept_nodes, node))
    return std::unexpected(fmt::format("'{}' is also named outside its graph", old_name));

  const Outline& outline = syntax.outline_of(index.model());
  const std::size_t position = index[graph].nodes.position_of(node);
  NameFinder finder(index, file, unquoted(syntax.spell_name(old_name.text())));
  bool has_all = graph.index() < outline.details.size() &&
                 position < outline.details[graph.index()].nodes.size() &&
                 finder.add(outline.details[graph.index()].nodes[position].name);
  for (const Anchor& anchor : anchors_naming(index, node))
    has_all = has_all && finder.add(source_range(index, anchor));
  if (!has_all) return std::unexpected(fmt::format("not every use of '{}' is written plainly", old_name));
  for (std::uint32_t slot = 0; slot < index[graph].outputs.size(); ++slot) {
    const ValueId output = index[graph].outputs[slot];
    if (!output || index[output].producer != node) continue;
    finder.add(source_range(
        index, {.part = Part::graph_output, .graph = graph, .slot = slot, .value = index[output].name}));
  }
  finder.add_references(outline, graph);
  return finder.replacements(unquoted(syntax.spell_name(name)));
}

}  // namespace graphlens
