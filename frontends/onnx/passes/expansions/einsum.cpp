#include <algorithm>
#include <ranges>
#include <string>

#include "frontends/onnx/passes/expansions/builder.h"
#include "frontends/onnx/passes/expansions/expansions.h"

namespace graphlens::onnx::passes {
namespace {

/// A value, with a label for each of its axes. Those of an ellipsis are digits, which end with '9'.
struct Operand {
  Name value;
  std::string labels;
};

/// The labels of axes that have size 1, which runtimes stretch to the size that another operand has.
std::string labels_of_ones(const Op& node, std::size_t slot, std::string_view labels) {
  std::string found;
  for (const auto [axis, label] : std::views::enumerate(labels)) {
    if (dim_of(node, slot, axis).is(1)) found += label;
  }
  return found;
}

std::string spell_ellipsis(std::string term, std::size_t count) {
  constexpr std::string_view digits = "0123456789";
  if (count > digits.size()) throw NearMiss("its ellipsis stands for more than {} axes", digits.size());
  const std::size_t at = term.find("...");
  return at == std::string::npos ? term : term.replace(at, 3, digits.substr(digits.size() - count));
}

template <class Test>
std::string labels_where(std::string_view labels, Test test) {
  return {std::from_range, labels | std::views::filter(test)};
}

/// Orders the axes as `labels`, and adds one of size 1 for each label that the operand lacks.
Name arrange(Builder& make, const Operand& operand, std::string_view labels) {
  Integers perm;
  Integers added;
  for (const auto [position, label] : std::views::enumerate(labels)) {
    const std::size_t axis = operand.labels.find(label);
    axis == std::string::npos ? added.push_back(position) : perm.push_back(static_cast<std::int64_t>(axis));
  }
  return make.unsqueeze(make.transpose(operand.value, perm), added);
}

/// Sums over the labels that are not among `kept`.
Operand sum_to(Builder& make, const Operand& operand, std::string_view kept) {
  Integers axes;
  for (const auto [axis, label] : std::views::enumerate(operand.labels)) {
    if (!kept.contains(label)) axes.push_back(axis);
  }
  if (axes.empty()) return operand;
  return {make.along("ReduceSum", operand.value, axes).set_integer("keepdims", 0).output(),
          labels_where(operand.labels, [&](char label) { return kept.contains(label); })};
}

/// One MatMul takes a summed label and a free one of each side. It broadcasts over all others, so no size
/// need be known. It cannot stretch the summed one, which is therefore none of `ones`.
Operand multiply(Builder& make, const Operand& a, const Operand& b, std::string_view kept,
                 std::string_view ones) {
  const std::string all = a.labels + labels_where(b.labels, [&](char l) { return !a.labels.contains(l); });
  const std::string summed = labels_where(
      a.labels, [&](char l) { return b.labels.contains(l) && !kept.contains(l) && !ones.contains(l); });
  if (summed.empty()) return {make("Mul", {arrange(make, a, all), arrange(make, b, all)}), all};

  // Where a side has no free label, a made-up one stands for an axis of size 1.
  const char row = ('<' + labels_where(a.labels, [&](char l) { return !b.labels.contains(l); })).back();
  const char column = ('>' + labels_where(b.labels, [&](char l) { return !a.labels.contains(l); })).back();
  const char inner = summed.back();
  const std::string batch = labels_where(all, [&](char l) { return l != row && l != column && l != inner; });
  const Name product =
      make("MatMul", {arrange(make, a, batch + row + inner), arrange(make, b, batch + inner + column)});
  return sum_to(make, {product, batch + row + column}, kept);
}

}  // namespace

void expand_einsum(const Op& node) {
  std::string equation(node.text("equation", ""));
  std::erase(equation, ' ');
  const std::size_t arrow = equation.find("->");
  const std::string left = equation.substr(0, arrow);
  std::vector<Operand> operands;
  std::string ones;
  std::size_t ellipsis = 0;
  for (const auto part : std::views::split(left, ',')) {
    const std::string term(std::from_range, part);
    const std::size_t slot = operands.size();
    const std::size_t count = term.contains("...") ? rank_of(node, slot) + 3 - term.size() : 0;
    ellipsis = std::max(ellipsis, count);
    operands.push_back({node.input_name(slot), spell_ellipsis(term, count)});
    const std::string& labels = operands.back().labels;
    if (std::ranges::any_of(labels, [&](char label) { return std::ranges::count(labels, label) > 1; }))
      throw NearMiss("it takes a diagonal");
    ones += labels_of_ones(node, slot, labels);
  }
  if (operands.size() != node.inputs().size()) return;

  std::string once = labels_where(left, [&](char l) { return l != ',' && std::ranges::count(left, l) == 1; });
  std::ranges::sort(once);
  const std::string result =
      spell_ellipsis(arrow == std::string::npos ? "..." + once : equation.substr(arrow + 2), ellipsis);

  Builder make(node);
  Operand total = operands.front();
  for (std::size_t next = 1; next < operands.size(); ++next) {
    std::string kept = result;
    for (const Operand& later : operands | std::views::drop(next + 1)) kept += later.labels;
    const Operand a = sum_to(make, total, kept + operands[next].labels);
    total = multiply(make, a, sum_to(make, operands[next], kept + a.labels), kept, ones);
  }
  make.finish(arrange(make, sum_to(make, total, result), result));
}

}  // namespace graphlens::onnx::passes
