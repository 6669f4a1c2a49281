#include <algorithm>
#include <mutex>
#include <ranges>
#include <unordered_map>

#include "core/text/excerpt.h"
#include "core/text/model_text.h"

namespace graphlens {
namespace {

TextRange range_at(const std::vector<TextRange>& ranges, std::size_t position) {
  return position < ranges.size() ? ranges[position] : TextRange();
}

class MentionCollector {
 public:
  MentionCollector(const Index& index, const Outline& outline)
      : index_(index), outline_(outline), resolver_(index) {}

  std::vector<Mention> collect() && {
    for (std::size_t id = 0;
         id < std::min({index_.graphs().size(), outline_.graphs.size(), outline_.details.size()}); ++id) {
      add_graph(GraphId(id));
    }
    const auto begin = [](const Mention& mention) { return mention.range.begin; };
    std::ranges::stable_sort(mentions_, {}, begin);
    // One name may declare an input, and its default or its type too.
    mentions_.erase(std::ranges::unique(mentions_, {}, begin).begin(), mentions_.end());
    return std::move(mentions_);
  }

 private:
  void add(const Anchor& at, const TextRange& range) {
    if (is_known(range) && range.begin != range.end) mentions_.push_back(resolver_.mention(at, range));
  }

  template <class Record>
  void add_list(GraphId graph, Part part, const std::vector<const Record*>& records,
                const std::vector<TextRange>& ranges) {
    for (std::uint32_t slot = 0; slot < records.size(); ++slot) {
      add({.part = part, .graph = graph, .slot = slot, .value = records[slot]->name}, range_at(ranges, slot));
    }
  }

  void add_graph(GraphId id) {
    const GraphEntry& entry = index_[id];
    const GraphRanges& ranges = outline_.graphs[id.index()];
    const GraphOutline& details = outline_.details[id.index()];
    add({.graph = id}, details.name);
    add_list(id, Part::graph_input, entry.graph->inputs, ranges.inputs);
    add_list(id, Part::graph_output, entry.graph->outputs, ranges.outputs);
    add_list(id, Part::initializer, entry.graph->initializers, ranges.initializers);
    for (std::size_t at = 0; at < std::min(entry.nodes.size(), ranges.nodes.size()); ++at) {
      add_node(entry.nodes[at], ranges.nodes[at],
               at < details.nodes.size() ? details.nodes[at] : NodeOutline());
    }
    for (const NameReference& reference : details.references) {
      const Name name = index_.model().store.find(reference.value);
      const ValueId value = name.empty() ? ValueId() : find(id, name);
      if (value && is_known(reference.name))
        mentions_.push_back({{.graph = id, .value = name}, value, reference.name});
    }
  }

  void add_node(NodeId id, const NodeRanges& ranges, const NodeOutline& details) {
    const auto add_slots = [&](Part part, std::size_t count, const std::vector<TextRange>& slots) {
      for (std::size_t slot = 0; slot < count; ++slot)
        add(at_node(index_, id, part, slot), range_at(slots, slot));
    };
    // A name that the node shares with its first output is mentioned once, as that output's.
    if (index_[id].outputs.empty() || ranges.outputs.empty() || !index_.named_after(index_.outputs(id)[0]))
      add(at_node(index_, id), details.name);
    add_slots(Part::control_input, index_.control_inputs(id).size(), ranges.control_inputs);
    add(at_node(index_, id, Part::op), ranges.op);
    add_slots(Part::input, index_[id].inputs.size(), ranges.inputs);
    add_slots(Part::output, index_[id].outputs.size(), ranges.outputs);
    add_slots(Part::attribute, index_[id].attributes.size(), details.attribute_names);
  }

  ValueId find(GraphId graph, Name name) {
    for (; graph; graph = index_[graph].parent) {
      const auto [scope, is_new] = scopes_.try_emplace(graph.index());
      if (is_new) {
        for (const ValueId value : index_[graph].values)
          scope->second.emplace(index_[value].name.id(), value);
      }
      if (const auto found = scope->second.find(name.id()); found != scope->second.end())
        return found->second;
    }
    return {};
  }

  const Index& index_;
  const Outline& outline_;
  Resolver resolver_;
  std::unordered_map<std::uint32_t, std::unordered_map<std::uint32_t, ValueId>> scopes_;
  std::vector<Mention> mentions_;
};

class SourceText final : public ModelText {
 public:
  SourceText(const Index& index, const TextFile& file, const Outline& outline)
      : index_(index), file_(file), outline_(outline) {}

  [[nodiscard]] std::uint32_t line_count() const override { return file_.line_count(); }
  [[nodiscard]] std::string line(std::uint32_t number) const override {
    return std::string(file_.line(number));
  }

  [[nodiscard]] TextRange range_of(const Anchor& anchor) const override {
    if (const auto range = source_range(index_, anchor)) return *range;
    if (const GraphOutline* graph = details_of(anchor.graph); graph != nullptr && is_known(graph->whole)) {
      return is_known(graph->name) ? graph->name : to_end_of_line(graph->whole.begin);
    }
    return is_known(outline_.header) ? outline_.header : to_end_of_line({1, 1});
  }

  [[nodiscard]] TextRange extent_of(Line line) const override {
    const GraphOutline* graph = details_of(line.graph);
    if (graph == nullptr) return {};
    const std::vector<NodeRanges>& nodes = outline_.graphs[line.graph.index()].nodes;
    switch (line.kind) {
      case LineKind::input: return range_at(graph->inputs, line.position);
      case LineKind::output: return range_at(graph->outputs, line.position);
      case LineKind::weight: return range_at(graph->initializers, line.position);
      case LineKind::node: return line.position < nodes.size() ? nodes[line.position].whole : TextRange();
      default: return graph->whole;
    }
  }

  [[nodiscard]] Anchor scope_at(TextPosition position) const override {
    // A main graph need not be delimited.
    GraphId innermost = main_graph;
    for (const GraphId graph : index_.graphs()) {
      if (touches(extent_of({LineKind::graph, graph}), position)) innermost = graph;
    }
    for (const NodeId node : index_[innermost].nodes) {
      if (touches(extent_of(line_of(index_, node)), position)) return at_node(index_, node);
    }
    return {.graph = innermost};
  }

  [[nodiscard]] std::vector<Mention> mentions_on(std::uint32_t first_line,
                                                 std::uint32_t last_line) const override {
    const auto line = [](const Mention& mention) { return mention.range.begin.line; };
    const auto first = std::ranges::lower_bound(mentions(), first_line, {}, line);
    return {first, std::ranges::upper_bound(first, mentions().end(), last_line, {}, line)};
  }

  [[nodiscard]] std::vector<Mention> mentions_of(ValueId value) const override {
    const auto names_it = [&](const Mention& mention) { return mention.value == value; };
    std::vector<Mention> found(std::from_range, std::views::filter(mentions(), names_it));
    // The text has no place for `node:1`, so its definition is that of `node`.
    if (index_.named_after(value) && std::ranges::none_of(found, &Mention::defines_value)) {
      found.push_back({at_value(index_, value), value, range_of(at_value(index_, value))});
      std::ranges::sort(found, {}, [](const Mention& mention) { return mention.range.begin; });
    }
    return found;
  }

 private:
  [[nodiscard]] const GraphOutline* details_of(GraphId graph) const {
    return graph.index() < outline_.details.size() ? &outline_.details[graph.index()] : nullptr;
  }

  [[nodiscard]] TextRange to_end_of_line(TextPosition begin) const {
    return {begin, file_.end_of_line(begin.line)};
  }

  /// Built on first use, since checking a text as it is typed does not need them.
  [[nodiscard]] const std::vector<Mention>& mentions() const {
    std::call_once(collected_, [this] { mentions_ = MentionCollector(index_, outline_).collect(); });
    return mentions_;
  }

  const Index& index_;
  const TextFile& file_;
  const Outline& outline_;
  mutable std::once_flag collected_;
  mutable std::vector<Mention> mentions_;
};

}  // namespace

std::unique_ptr<ModelText> source_of(const Analysis& analysis, const TextFile& file, const Outline& outline) {
  return std::make_unique<SourceText>(analysis.index(), file, outline);
}

}  // namespace graphlens
