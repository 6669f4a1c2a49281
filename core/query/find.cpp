#include "core/query/find.h"

#include <algorithm>
#include <ranges>

#include "core/support/parsing.h"
#include "core/text/literals.h"

#include "core/support/glob.h"

namespace graphlens {
namespace {

template <class Number>
bool spells(std::string_view text, Number number) {
  return parse_number<Number>(text) == number;
}

bool spells(std::string_view text, std::string_view string) { return trimmed(text, "\"") == string; }

std::string squeezed(std::string_view text) {
  std::string kept(trimmed(text, "[] "));
  std::erase(kept, ' ');
  return kept;
}

class AttributeCondition {
 public:
  explicit AttributeCondition(std::string_view text) : name_(text.substr(0, text.find('='))) {
    if (name_.size() == text.size()) return;
    value_ = text.substr(name_.size() + 1);
    for (const auto item : std::views::split(trimmed(*value_, "[] "), ',')) {
      items_.push_back(trimmed(std::string_view(item)));
    }
  }

  [[nodiscard]] bool holds(const Node& node) const {
    const Attribute* attribute = node.attribute(name_);
    if (attribute == nullptr || !value_) return attribute != nullptr;
    switch (attribute->type.kind) {
      case AttributeKind::integer: return lists(attribute->integers());
      case AttributeKind::real: return lists(attribute->reals());
      case AttributeKind::string:
        return lists(attribute->strings()) ||
               std::ranges::equal(attribute->strings(), std::span(&*value_, 1));
      case AttributeKind::boolean:
      case AttributeKind::dtype:
      case AttributeKind::shape:
      case AttributeKind::function:
      case AttributeKind::integer_list: return squeezed(spell_value(*attribute)) == squeezed(*value_);
      default: return false;
    }
  }

 private:
  template <class Item>
  [[nodiscard]] bool lists(std::span<const Item> values) const {
    return std::ranges::equal(items_, values,
                              [](std::string_view text, Item value) { return spells(text, value); });
  }

  std::string_view name_;
  std::optional<std::string_view> value_;
  std::vector<std::string_view> items_;
};

bool has_op(const Node& node, std::string_view wanted) {
  const std::size_t separator = wanted.rfind("::");
  return node.op == wanted ||
         (separator != std::string_view::npos && node.domain == wanted.substr(0, separator) &&
          node.op == wanted.substr(separator + 2));
}

bool has_name(const Node& node, const std::string& pattern) {
  const auto matches = [&](Name name) { return matches_glob(pattern, std::string(name.text())); };
  return node.name.empty() ? std::ranges::any_of(node.outputs, matches) : matches(node.name);
}

bool yields(const Analysis& analysis, NodeId node, DType dtype) {
  return std::ranges::any_of(analysis.index().outputs(node), [&](ValueId output) {
    return analysis.type(output).dtype == dtype && !analysis.index()[output].name.empty();
  });
}

}  // namespace

FoundNodes find_nodes(const Analysis& analysis, const NodeFilter& filter, std::size_t offset,
                      std::size_t limit) {
  const std::vector<AttributeCondition> conditions(filter.attributes.begin(), filter.attributes.end());
  FoundNodes found;
  for (const NodeId id : analysis.index().nodes()) {
    const Node& node = analysis.index()[id];
    const auto is_its_op = [&](std::string_view op) { return has_op(node, op); };
    const bool matches =
        (filter.ops.empty() || std::ranges::any_of(filter.ops, is_its_op)) &&
        (!filter.dtype || yields(analysis, id, *filter.dtype)) &&
        std::ranges::all_of(conditions,
                            [&](const AttributeCondition& condition) { return condition.holds(node); }) &&
        (!filter.name || has_name(node, *filter.name));
    if (!matches) continue;
    if (found.total >= offset && found.page.size() < limit) found.page.push_back(id);
    ++found.total;
  }
  return found;
}

}  // namespace graphlens
