#include "core/text/text_view.h"

#include <algorithm>
#include <ranges>
#include <utility>

namespace graphlens {
namespace {

constexpr std::size_t indent_step = 2;

std::uint32_t narrow(std::size_t number) { return static_cast<std::uint32_t>(number); }

/// The graph's own line, its inputs and its weights.
std::uint32_t lines_before_nodes(const Graph& graph) {
  return narrow(1 + graph.inputs.size() + graph.initializers.size());
}

}  // namespace

TextView::TextView(const Analysis& analysis)
    : analysis_(&analysis), layouts_(analysis.index().graphs().size()) {
  const Index& index = analysis.index();
  // A subgraph's id is higher than its parent's.
  for (std::size_t i = layouts_.size(); i-- > 0;) {
    const GraphEntry& entry = index[GraphId(i)];
    GraphLines& layout = layouts_[GraphId(i)];
    layout.size += lines_before_nodes(*entry.graph) + narrow(entry.nodes.size() + entry.outputs.size());
    if (entry.parent) layouts_[entry.parent].size += layout.size;
  }
  for (const GraphId graph : index.graphs()) {
    GraphLines& layout = layouts_[graph];
    if (const GraphId parent = index[graph].parent) {
      layout.first = number_of_node(parent, position_of_owner(graph) + 1);
      layout.depth = layouts_[parent].depth + 1;
      layouts_[parent].children.push_back(graph);
    } else {
      layout.first = line_count_ + 1;
      line_count_ += layout.size;
    }
  }
}

std::uint32_t TextView::end_of(GraphId graph) const { return layouts_[graph].first + layouts_[graph].size; }

std::uint32_t TextView::position_of_owner(GraphId child) const {
  return line_of(analysis_->index(), analysis_->index()[child].owner).position;
}

std::uint32_t TextView::number_of_node(GraphId graph, std::size_t position) const {
  const GraphLines& layout = layouts_[graph];
  const auto later = std::ranges::partition_point(
      layout.children, [&](GraphId child) { return position_of_owner(child) < position; });
  if (later == layout.children.begin()) {
    return layout.first + lines_before_nodes(*analysis_->index()[graph].graph) + narrow(position);
  }
  const GraphId before = *std::prev(later);
  return end_of(before) + narrow(position) - position_of_owner(before) - 1;
}

std::uint32_t TextView::number_of(Line line) const {
  if (line.kind == LineKind::model) return 1;
  const Graph& graph = *analysis_->index()[line.graph].graph;
  const std::uint32_t first = layouts_[line.graph].first;
  switch (line.kind) {
    case LineKind::input: return first + 1 + line.position;
    case LineKind::weight: return first + 1 + narrow(graph.inputs.size()) + line.position;
    case LineKind::node: return number_of_node(line.graph, line.position);
    case LineKind::output: return end_of(line.graph) - narrow(graph.outputs.size()) + line.position;
    default: return first;
  }
}

std::uint32_t TextView::last_under(Line line) const {
  if (line.kind == LineKind::graph) return end_of(line.graph) - 1;
  if (line.kind == LineKind::node) return number_of_node(line.graph, line.position + 1) - 1;
  return number_of(line);
}

Line TextView::line_at(std::uint32_t number) const {
  if (number <= 1) return {};
  const Index& index = analysis_->index();
  // Graphs start in the order of their ids, so the last to have started is, or lies within, the right one.
  const auto ids = std::views::iota(std::size_t{0}, layouts_.size());
  const auto later = std::ranges::partition_point(
      ids, [&](std::size_t id) { return layouts_[GraphId(id)].first <= number; });
  GraphId id(*std::ranges::prev(later));
  GraphId child_before;
  while (number >= end_of(id)) child_before = std::exchange(id, index[id].parent);

  const Graph& graph = *index[id].graph;
  std::uint32_t offset = number - layouts_[id].first;
  if (child_before) {
    offset = lines_before_nodes(graph) + position_of_owner(child_before) + 1 + number - end_of(child_before);
  }
  for (const auto& [kind, size] :
       {std::pair(LineKind::graph, std::size_t{1}), std::pair(LineKind::input, graph.inputs.size()),
        std::pair(LineKind::weight, graph.initializers.size()),
        std::pair(LineKind::node, graph.nodes.size())}) {
    if (offset < size) return {kind, id, offset};
    offset -= narrow(size);
  }
  return {LineKind::output, id, offset};
}

std::size_t TextView::indent_of(Line line) const {
  if (line.kind == LineKind::model) return 0;
  return indent_step *
         ((std::size_t{2} * layouts_[line.graph].depth) + (line.kind == LineKind::graph ? 0 : 1));
}

void TextView::append(std::uint32_t number, std::string& text) const {
  const Line line = line_at(number);
  text.append(indent_of(line), ' ');
  append_line(*analysis_, line, text);
}

std::string TextView::page(std::uint32_t first, std::uint32_t count) const {
  std::string text;
  for (std::uint32_t number = first; number <= line_count_ && number - first < count; ++number) {
    append(number, text);
    text += '\n';
  }
  return text;
}

TextRange TextView::range_of(const Anchor& anchor) const {
  const Line line = line_of(analysis_->index(), anchor);
  const Mark mark = mark_line(*analysis_, line).mark_of(anchor);
  const std::uint32_t number = number_of(line);
  const std::size_t first_column = indent_of(line) + 1;
  return {{number, narrow(first_column + mark.begin)}, {number, narrow(first_column + mark.end)}};
}

}  // namespace graphlens
