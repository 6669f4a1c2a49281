#include <algorithm>
#include <cctype>
#include <map>
#include <ranges>
#include <string>

#include "core/ops/kinds.h"

namespace graphlens::ops {
namespace {

constexpr char ellipsis = '.';

/// Each term has one character for each label, and one for its ellipsis.
struct Equation {
  std::vector<std::string> inputs;
  std::string output;
};

std::string parse_term(const OpContext& op, std::string term) {
  if (const std::size_t dots = term.find("..."); dots != std::string::npos) term.replace(dots, 3, "#");
  if (std::ranges::count(term, '#') > 1 ||
      !std::ranges::all_of(term, [](unsigned char c) { return std::isalpha(c) != 0 || c == '#'; })) {
    op.fail_attribute("equation", "'{}', which is malformed", op.string("equation", ""));
  }
  std::ranges::replace(term, '#', ellipsis);
  return term;
}

Equation parse_equation(const OpContext& op) {
  std::string text(op.string("equation", ""));
  std::erase(text, ' ');
  const std::size_t arrow = text.find("->");
  const std::string left = text.substr(0, arrow);
  Equation equation;
  for (const auto term : std::views::split(left, ','))
    equation.inputs.push_back(parse_term(op, std::string(term.begin(), term.end())));
  if (left.empty()) equation.inputs.emplace_back();
  if (equation.inputs.size() != op.input_count()) {
    op.fail_attribute("equation", "'{}', which is for {} inputs, not {}", text, equation.inputs.size(),
                      op.input_count());
  }
  if (arrow != std::string::npos) {
    equation.output = parse_term(op, text.substr(arrow + 2));
    for (const char label : equation.output) {
      if (label != ellipsis && !left.contains(label))
        op.fail_attribute("equation", "'{}', whose output has '{}', which no input has", text, label);
    }
    return equation;
  }
  // Implicitly: the ellipsis, then the labels that occur once, in order.
  for (const char label : left) {
    if (std::isalpha(static_cast<unsigned char>(label)) != 0 && std::ranges::count(left, label) == 1)
      equation.output += label;
  }
  std::ranges::sort(equation.output);
  equation.output.insert(0, 1, ellipsis);
  return equation;
}

struct LabelSize {
  Dim size;
  InputAxis at;
};

/// The axes under the ellipsis have the labels -1, -2 and so on, from the right.
using LabelSizes = std::map<std::int64_t, LabelSize>;

void bind_label(const OpContext& op, std::int64_t label, InputAxis at, LabelSizes& sizes, bool broadcasts) {
  const Dim size = op.dim(at.slot, at.axis);
  const auto [entry, is_new] = sizes.try_emplace(label, LabelSize{size, at});
  LabelSize& bound = entry->second;
  if (is_new) return;
  if (!broadcasts || !needs_broadcast(op, bound.size, size, {blame(op, at), blame(op, bound.at)}))
    require_equal(
        op, bound.at, at,
        label < 0 ? "the axes under '...'" : fmt::format("the size of '{}'", static_cast<char>(label)));
  const Dim joined = broadcasts ? broadcast(bound.size, size) : merge(bound.size, size);
  if (joined != bound.size) bound = {joined, at};
}

void bind_term(const OpContext& op, std::size_t slot, const std::string& term, LabelSizes& sizes,
               bool broadcasts) {
  const Shape& shape = op.shape(slot);
  std::map<char, std::int64_t> first_axes;
  std::int64_t axis = 0;
  for (const char label : term) {
    if (label != ellipsis) {
      // A label that one input has twice takes a diagonal, and that does not broadcast.
      if (const auto [first, is_new] = first_axes.emplace(label, axis); !is_new)
        require_size(op, {slot, axis}, op.dim(slot, first->second), fmt::format("the size of '{}'", label));
      bind_label(op, label, {slot, axis++}, sizes, broadcasts);
    } else if (shape) {
      for (auto left = std::ssize(*shape) - std::ssize(term) + 1; left > 0; --left)
        bind_label(op, -left, {slot, axis++}, sizes, true);
    }
  }
}

}  // namespace

void einsum(OpContext& op, bool broadcasts) {
  const Equation equation = parse_equation(op);
  LabelSizes sizes;
  bool knows_ellipsis = true;
  for (std::size_t slot = 0; slot < op.input_count(); ++slot) {
    const std::string& term = equation.inputs[slot];
    const Shape& shape = op.shape(slot);
    const bool has_ellipsis = term.contains(ellipsis);
    has_ellipsis ? require_rank_at_least(op, slot, term.size() - 1) : require_rank(op, slot, term.size());
    knows_ellipsis &= shape || !has_ellipsis;
    bind_term(op, slot, term, sizes, broadcasts);
  }
  if (!knows_ellipsis) return;

  Dims result;
  for (const char label : equation.output) {
    for (const auto& [other, bound] : sizes) {
      if (label == ellipsis ? other < 0 : other == label) result.push_back(bound.size);
    }
  }
  op.set_shape(0, std::move(result));
  op.set_multiply_adds([&] {
    // With more inputs, it depends on the order in which they are multiplied.
    Dim count = op.input_count() > 2 ? Dim() : Dim(op.input_count() == 2 ? 1 : 0);
    for (const auto& [label, bound] : sizes) count = count * bound.size;
    return count;
  });
}

}  // namespace graphlens::ops
