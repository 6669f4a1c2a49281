#include "core/text/source_edits.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/index/order.h"
#include "core/ops/dialect.h"
#include "core/text/excerpt.h"
#include "core/text/line.h"
#include "core/text/model_speller.h"

namespace graphlens {
namespace {

using Replacements = std::vector<Replacement>;

std::string_view without_indent(std::string_view text) {
  return text.substr(std::min(text.find_first_not_of(" \t"), text.size()));
}

bool is_blank(std::string_view text) { return without_indent(text).empty(); }

class SourceEditor {
 public:
  SourceEditor(const Source& source, const std::function<ModelPtr()>& edited)
      : index_(source.analysis.index()),
        file_(source.file),
        syntax_(source.syntax),
        outline_(syntax_.outline_of(index_.model())),
        edited_(edited) {}

  [[nodiscard]] bool knows_every_graph() const { return outline_.details.size() == index_.graphs().size(); }

  Replacements operator()(const edit::SortNodes& edit) const {
    const IdRange<NodeId> nodes = index_[edit.graph].nodes;
    std::vector<TextRange> blocks;
    for (const NodeId node : nodes) blocks.push_back(whole(node));
    if (std::ranges::all_of(blocks, [&](const TextRange& block) { return stands_alone(block); })) {
      for (TextRange& block : blocks) block = with_comments(block);
    }
    const std::vector<NodeId> sorted = order_nodes(index_, edit.graph).nodes;
    Replacements moves;
    for (std::size_t at = 0; at < sorted.size(); ++at) {
      if (sorted[at] == nodes[at]) continue;
      moves.push_back({blocks[at], std::string(file_.slice(blocks[nodes.position_of(sorted[at])]))});
    }
    return moves;
  }

  /// One replacement, from the first line that changes to the last.
  Replacements operator()(const edit::RunPasses&) const {
    const auto* speller = dynamic_cast<const ModelSpeller*>(&syntax_);
    const ModelPtr model = speller != nullptr ? edited_() : nullptr;
    const TextFile after(model ? speller->spell_model(*model, file_.bytes()) : "");
    if (after.text().empty() || after.text() == file_.text()) return {};
    std::uint32_t first = 1;
    std::uint32_t old_last = file_.line_count();
    std::uint32_t new_last = after.line_count();
    while (first < std::min(old_last, new_last) && file_.line(first) == after.line(first)) ++first;
    for (; first < std::min(old_last, new_last) && file_.line(old_last) == after.line(new_last); --new_last)
      --old_last;
    return {{{{first, 1}, file_.end_of_line(old_last)},
             std::string(after.slice({{first, 1}, after.end_of_line(new_last)}))}};
  }

  Replacements operator()(const edit::RemoveInitializer& edit) const {
    const ValueEntry& entry = index_[edit.value];
    const auto& tensors = index_[entry.graph].graph->initializers;
    const auto slot =
        static_cast<std::size_t>(std::ranges::find(tensors, entry.initializer) - tensors.begin());
    const GraphOutline& graph = details(entry.graph);
    if (slot >= graph.initializers.size()) return {};
    std::vector<TextRange> items{graph.initializers[slot]};
    if (!entry.is_ambiguous) add_statements(edit.value, items);
    return remove(std::move(items));
  }

  Replacements operator()(const edit::RemoveDeclaration& edit) const {
    const GraphId graph = index_[edit.value].graph;
    const std::vector<ValueId>& outputs = index_[graph].outputs;
    const auto slot = static_cast<std::size_t>(std::ranges::find(outputs, edit.value) - outputs.begin());
    if (slot < outputs.size() && slot < details(graph).output_types.size()) return restate(graph, slot);
    std::vector<TextRange> items;
    add_statements(edit.value, items);
    return remove(std::move(items));
  }

  Replacements operator()(const edit::RenameNode& edit) const {
    const Line line = line_of(index_, edit.node);
    if (line.position >= details(line.graph).nodes.size()) return {};
    const TextRange name = details(line.graph).nodes[line.position].name;
    if (!is_known(name)) return {};
    return {{name, syntax_.spell_name(fresh_name(index_[edit.node].name.text()))}};
  }

  Replacements operator()(const edit::RemoveNode& edit) const {
    std::vector<TextRange> items{whole(edit.node)};
    for (const ValueId output : index_.outputs(edit.node)) {
      if (!index_[output].is_ambiguous) add_statements(output, items);
    }
    return remove(std::move(items));
  }

  Replacements operator()(const edit::SetInput& edit) const {
    // A function's body has its own way to name a node's output.
    const Function* function = index_[index_.graph_of(edit.node)].function;
    if (function != nullptr && !function->is_detached_graph && index_.port_named(edit.value.text()))
      return {};
    return {read_instead(edit.node, edit.slot, syntax_.spell_read(edit.value.text()))};
  }

  Replacements operator()(const edit::CastInput& edit) const {
    const std::string_view input = index_[edit.node].inputs[edit.slot].text();
    const std::string output = fresh_name(fmt::format("{}_{}", input, edit.to));
    const TextRange node = whole(edit.node);
    const std::string_view indent = file_.before(node.begin);
    std::string cast = syntax_.spell_cast(input, output, edit.to, file_.slice(node));
    if (cast.empty()) return {};
    cast += is_blank(indent) ? fmt::format("{}{}", file_.line_break(), indent) : " ";
    return {{{node.begin, node.begin}, std::move(cast)}, read_instead(edit.node, edit.slot, output)};
  }

  Replacements operator()(const edit::ImportOpset& edit) const {
    const Function* function = index_[edit.graph].function;
    const Insertion& place = details(function != nullptr ? index_.body_of(*function) : main_graph).next_opset;
    if (place.at.line == 0) return {};
    std::string text = fmt::format("{}{}{}", place.before,
                                   syntax_.spell_opset(edit.domain.text(), edit.version), place.after);
    if (const std::size_t at = text.find('\n'); at != std::string::npos)
      text.replace(at, 1, file_.line_break());
    return {{{place.at, place.at}, std::move(text)}};
  }

  Replacements operator()(const edit::OrderInputs& edit) const {
    const Line line = line_of(index_, edit.node);
    const NodeRanges& ranges = outline_.graphs[line.graph.index()].nodes.at(line.position);
    std::vector<TextRange> wanted = ranges.inputs;
    wanted.append_range(ranges.control_inputs);
    std::vector<TextRange> places = wanted;
    std::ranges::sort(places, {}, &TextRange::begin);
    Replacements moves;
    for (std::size_t at = 0; at < places.size(); ++at) {
      if (places[at] != wanted[at]) moves.push_back({places[at], std::string(file_.slice(wanted[at]))});
    }
    return moves;
  }

 private:
  [[nodiscard]] const GraphOutline& details(GraphId graph) const { return outline_.details[graph.index()]; }

  [[nodiscard]] TextRange whole(NodeId node) const {
    return source_range(index_, at_node(index_, node)).value_or(TextRange());
  }

  [[nodiscard]] std::string fresh_name(std::string_view stem) const {
    std::string name(stem);
    for (int suffix = 2; !index_.model().store.find(name).empty(); ++suffix) {
      name = fmt::format("{}_{}", stem, suffix);
    }
    return name;
  }

  [[nodiscard]] Replacement read_instead(NodeId node, std::uint32_t slot, std::string_view name) const {
    return {source_range(index_, at_node(index_, node, Part::input, slot)).value_or(TextRange()),
            syntax_.spell_name(name)};
  }

  [[nodiscard]] Replacements restate(GraphId graph, std::size_t slot) const {
    const ModelPtr model = edited_();
    if (!model) return {};
    const DeclaredType& type = Index(*model, *model->dialect)[graph].graph->outputs.at(slot)->type;
    if (type.kind != TypeKind::tensor || type.dtype == DType::unknown || !type.has_shape) return {};
    return {{details(graph).output_types[slot], syntax_.spell_type(type)}};
  }

  void add_statements(ValueId value, std::vector<TextRange>& items) const {
    for (const NameReference& reference : details(index_[value].graph).references) {
      if (index_[value].name == reference.value && is_known(reference.statement))
        items.push_back(reference.statement);
    }
  }

  [[nodiscard]] bool stands_alone(const TextRange& range) const {
    const std::string_view rest = without_indent(file_.after(range.end));
    return is_blank(file_.before(range.begin)) && (rest.empty() || syntax_.is_comment(rest));
  }

  /// Whole lines, with the comment lines just above them.
  [[nodiscard]] TextRange with_comments(const TextRange& range) const {
    std::uint32_t first = range.begin.line;
    while (syntax_.is_comment(without_indent(file_.line(first - 1)))) --first;
    return {{first, 1}, file_.end_of_line(range.end.line)};
  }

  /// The ranges in order, those that overlap or have only blanks between them made one.
  [[nodiscard]] std::vector<TextRange> merged(std::vector<TextRange> ranges) const {
    std::ranges::sort(ranges, {}, &TextRange::begin);
    std::vector<TextRange> result;
    for (const TextRange& range : ranges) {
      const bool joins =
          !result.empty() && file_.slice({result.back().end, range.begin}).find_first_not_of(" \t\r\n") ==
                                 std::string_view::npos;
      if (!joins) result.push_back(range);
      result.back().end = std::max(result.back().end, range.end);
    }
    return result;
  }

  [[nodiscard]] std::vector<TextRange> with_separators(std::vector<TextRange> items) const {
    // Neighbours in a list count as one item, or they might both claim the comma between them.
    std::ranges::sort(items, {}, &TextRange::begin);
    for (std::size_t at = items.size(); at-- > 1;) {
      const TextRange comma = syntax_.separator_of(file_, items[at - 1]);
      if (comma.begin < items[at - 1].end || merged({comma, items[at]}).size() > 1) continue;
      items[at - 1].end = items[at].end;
    }
    std::vector<TextRange> all = merged(std::move(items));
    for (const TextRange& item : std::vector(all)) {
      if (const TextRange comma = syntax_.separator_of(file_, item); is_known(comma)) all.push_back(comma);
    }
    return merged(std::move(all));
  }

  [[nodiscard]] Replacements remove(std::vector<TextRange> items) const {
    Replacements removals;
    for (TextRange range : with_separators(std::move(items))) {
      const std::string_view rest = file_.after(range.end);
      if (is_blank(file_.before(range.begin)) && is_blank(rest)) {
        range = {{range.begin.line, 1}, {range.end.line + 1, 1}};
      } else if (file_.slice(range).ends_with(',')) {
        range.end.column += static_cast<std::uint32_t>(rest.size() - without_indent(rest).size());
      }
      removals.push_back({range, ""});
    }
    return removals;
  }

  const Index& index_;
  const TextFile& file_;
  const TextSyntax& syntax_;
  const Outline& outline_;
  const std::function<ModelPtr()>& edited_;
};

}  // namespace

std::vector<Replacement> replacements_for(const Source& source, const Edit& edit,
                                          const std::function<ModelPtr()>& edited) {
  const SourceEditor editor(source, edited);
  if (!editor.knows_every_graph()) return {};
  Replacements replacements = std::visit(editor, edit);
  if (!std::ranges::all_of(replacements, is_known, &Replacement::range)) return {};
  return replacements;
}

}  // namespace graphlens
