#include <algorithm>
#include <limits>

#include "core/text/literals.h"
#include "core/text/model_text.h"
#include "core/text/text_view.h"

namespace graphlens {
namespace {

class Listing final : public ModelText {
 public:
  explicit Listing(const Analysis& analysis)
      : analysis_(analysis), index_(analysis.index()), view_(analysis), resolver_(index_) {}

  [[nodiscard]] std::uint32_t line_count() const override { return view_.line_count(); }

  [[nodiscard]] std::string line(std::uint32_t number) const override {
    std::string text;
    if (number >= 1 && number <= line_count()) view_.append(number, text);
    return text;
  }

  [[nodiscard]] TextRange range_of(const Anchor& anchor) const override { return view_.range_of(anchor); }

  [[nodiscard]] TextRange extent_of(Line line) const override {
    return {{view_.number_of(line), 1}, {view_.last_under(line), std::numeric_limits<std::uint32_t>::max()}};
  }

  [[nodiscard]] Anchor scope_at(TextPosition position) const override {
    if (position.line > line_count()) return {};
    const Line line = view_.line_at(position.line);
    if (line.kind != LineKind::node) return {.graph = line.graph};
    return at_node(index_, index_[line.graph].nodes[line.position]);
  }

  [[nodiscard]] std::vector<Mention> mentions_on(std::uint32_t first_line,
                                                 std::uint32_t last_line) const override {
    std::vector<Mention> mentions;
    for (std::uint32_t number = first_line; number <= std::min(last_line, line_count()); ++number) {
      add_mentions(number, mentions);
    }
    return mentions;
  }

  [[nodiscard]] std::vector<Mention> mentions_of(ValueId value) const override {
    std::vector<Mention> mentions;
    for (const std::uint32_t number : lines_with(value)) add_mentions(number, mentions);
    std::erase_if(mentions, [&](const Mention& mention) { return mention.value != value; });
    return mentions;
  }

 private:
  void add_mentions(std::uint32_t number, std::vector<Mention>& mentions) const {
    const Line line = view_.line_at(number);
    const std::size_t first_column = view_.indent_of(line) + 1;
    const auto place = [&](std::size_t offset) {
      return TextPosition{number, static_cast<std::uint32_t>(first_column + offset)};
    };
    for (Mark mark : mark_line(analysis_, line).marks) {
      if (mark.at.part == Part::attribute) {
        mark.end = mark.begin + spell_name(index_[mark.at.node].attributes[mark.at.slot].name.text()).size();
      }
      mentions.push_back(resolver_.mention(mark.at, {place(mark.begin), place(mark.end)}));
    }
  }

  [[nodiscard]] std::vector<std::uint32_t> lines_with(ValueId value) const {
    std::vector<std::uint32_t> numbers;
    const auto add = [&](const Anchor& at) { numbers.push_back(view_.number_of(line_of(index_, at))); };
    const ValueEntry& entry = index_[value];
    add(at_value(index_, value));
    if (entry.kind == ValueKind::input && entry.initializer != nullptr) {
      add({.part = Part::initializer, .graph = entry.graph, .value = entry.name});
    }
    for (const Use& use : index_.uses(value)) add(at_node(index_, use.node));
    if (entry.producer) {
      for (const NodeId waiting : index_.control_outputs(entry.producer)) add(at_node(index_, waiting));
    }
    for (const GraphId graph : index_.graphs()) {
      for (std::uint32_t slot = 0; slot < index_[graph].outputs.size(); ++slot) {
        if (index_[graph].outputs[slot] == value)
          numbers.push_back(view_.number_of({LineKind::output, graph, slot}));
      }
    }
    std::ranges::sort(numbers);
    numbers.erase(std::ranges::unique(numbers).begin(), numbers.end());
    return numbers;
  }

  const Analysis& analysis_;
  const Index& index_;
  TextView view_;
  Resolver resolver_;
};

}  // namespace

std::unique_ptr<ModelText> listing_of(const Analysis& analysis) {
  return std::make_unique<Listing>(analysis);
}

}  // namespace graphlens
