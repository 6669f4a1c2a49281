#include "frontends/targets/mindspore_lite/einsum.h"

#include <algorithm>
#include <array>
#include <numeric>
#include <optional>
#include <set>
#include <string>
#include <utility>

#include "frontends/targets/mindspore_lite/nodes.h"
#include "frontends/targets/mindspore_lite/passes.h"

namespace graphlens::onnx::lite {
namespace {

using Form = EinsumPlan::Form;

struct Terms {
  std::string a;
  std::string b;
  std::string out;
};

std::optional<Terms> terms_of(std::string equation) {
  std::erase(equation, ' ');
  const std::size_t comma = equation.find(',');
  const std::size_t arrow = equation.find("->");
  if (arrow == std::string::npos || comma > arrow || equation.rfind(',') != comma) return std::nullopt;
  Terms terms{equation.substr(0, comma), equation.substr(comma + 1, arrow - comma - 1),
              equation.substr(arrow + 2)};
  if (terms.a.empty() || terms.b.empty() || terms.out.empty()) return std::nullopt;
  return terms;
}

/// How many different characters there are.
std::size_t variety(std::string_view text) { return std::set(std::from_range, text).size(); }
bool is_plain(std::string_view term) { return !term.contains('.') && variety(term) == term.size(); }

/// Whether the terms repeat a character wherever the pattern does, and have its lengths.
bool fits(const Terms& terms, std::string_view pattern) {
  const std::string text = terms.a + ',' + terms.b + '>' + terms.out;
  if (text.size() != pattern.size() || terms.a.size() != pattern.find(',') ||
      text.find('>') != pattern.find('>'))
    return false;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] != text[pattern.find(pattern[at])]) return false;
  }
  return true;
}

std::string_view batch_of(std::string_view term) { return term.substr(0, term.size() - 2); }

bool batches_agree(const Terms& terms) {
  const std::string_view a = batch_of(terms.a);
  const std::string_view b = batch_of(terms.b);
  const std::string_view out = batch_of(terms.out);
  const std::string_view tail = a.substr(a.size() - std::min({a.size(), b.size(), out.size()}));
  return b.ends_with(tail) && out.ends_with(tail) &&
         (a.size() > b.size() ? a : b).substr(0, 1) == out.substr(0, 1);
}

bool is_batched_product(const Terms& terms) {
  const std::string_view out = batch_of(terms.out);
  const std::string_view a = batch_of(terms.a);
  const std::string_view b = batch_of(terms.b);
  const std::string matrices = terms.a.substr(a.size()) + terms.b.substr(b.size());
  const std::string letters = std::string(out.substr(out.starts_with("...") ? 3 : 0)) + matrices;
  return out.ends_with(a) && out.ends_with(b) && out.size() == std::max(a.size(), b.size()) &&
         !letters.contains('.') && variety(letters) + 1 == letters.size();
}

std::optional<EinsumPlan> plan_matmul(const Terms& terms) {
  if (std::min({terms.a.size(), terms.b.size(), terms.out.size()}) < 2 || !batches_agree(terms))
    return std::nullopt;
  const auto matrix = [](const std::string& term, bool is_swapped) {
    return std::array{term.end()[is_swapped ? -1 : -2], term.end()[is_swapped ? -2 : -1]};
  };
  for (unsigned swaps = 0; swaps < 8; ++swaps) {
    const EinsumPlan plan{Form::matmul,      is_batched_product(terms), 0,
                          (swaps & 4U) != 0, (swaps & 2U) != 0,         (swaps & 1U) != 0};
    const auto a = matrix(terms.a, plan.swaps_a);
    const auto b = matrix(terms.b, plan.swaps_b);
    if (a[1] == b[0] && matrix(terms.out, plan.swaps_result) == std::array{a[0], b[1]}) return plan;
  }
  return std::nullopt;
}

/// The forms that multiply everything by everything, and then sum.
EinsumPlan plan_products(const Terms& terms) {
  const auto& [a, b, out] = terms;
  const bool has_five_axes = !(a + b).contains('.') && variety(a + b) == 5;
  if (a.back() == b.front() && out == a.substr(0, a.size() - 1) + b.substr(1))
    return {Form::chain, has_five_axes && fits(terms, "abc,cde>abde")};
  if (fits(terms, "abcd,aecd>aceb") && a[1] != b[1]) return {Form::scores, has_five_axes};
  if (fits(terms, "abcd,adbe>acbe")) return {Form::context, has_five_axes};
  if (fits(terms, "abcd,cde>abe")) return {Form::projection, has_five_axes};
  return {};
}

/// Adds the nodes that replace an Einsum, and returns the last.
class Speller {
 public:
  explicit Speller(const Op& op) : op_(op), a_(op.input_name(0)), b_(op.input_name(1)) {}

  [[nodiscard]] NodeDraft& spell(const EinsumPlan& plan) const {
    switch (plan.form) {
      case Form::scale:
        return add_in(own_domain, op_, "ScaleFusion", {a_, b_})
            .set_integer("axis", static_cast<std::int64_t>(plan.scale_axis));
      case Form::outer: return op_.add("Mul", {add_reshape(op_, a_, {-1, 1}).output(), b_});
      case Form::matmul: return matmul(plan);
      case Form::chain: return sum(product(a_, {3, 4}, b_, {0, 1}), 2);
      case Form::scores: return add_transpose(op_, sum(product(a_, {1}, b_, {2}), 4).output(), {0, 3, 1, 2});
      case Form::context: {
        const Name a = add_transpose(op_, a_, {0, 2, 1, 3}).output();
        return sum(product(a, {3}, add_transpose(op_, b_, {0, 2, 3, 1}).output(), {1}), 4);
      }
      default: return sum(sum(product(a_, {4}, b_, {0, 1}), 2).output(), 2);
    }
  }

 private:
  [[nodiscard]] NodeDraft& matmul(const EinsumPlan& plan) const {
    const Shape& result = op_.output_type().shape;
    if (plan.swaps_result && !result) throw NearMiss("the rank of its result is not known");
    NodeDraft& draft = add_in(own_domain, op_, "MatMulFusion", {a_, b_});
    draft.set_integer("transpose_a", plan.swaps_a ? 1 : 0).set_integer("transpose_b", plan.swaps_b ? 1 : 0);
    if (!plan.swaps_result) return draft;
    Integers perm(result->size());
    std::ranges::iota(perm, 0);
    std::swap(perm.end()[-1], perm.end()[-2]);
    return add_transpose(op_, draft.output(), perm);
  }

  [[nodiscard]] Name product(Name a, const Integers& axes_of_a, Name b, const Integers& axes_of_b) const {
    const Name left = add_in(own_domain, op_, "Unsqueeze", {a}).set_integers("axes", axes_of_a).output();
    const Name right = add_in(own_domain, op_, "Unsqueeze", {b}).set_integers("axes", axes_of_b).output();
    return op_.add("Mul", {left, right}).output();
  }

  [[nodiscard]] NodeDraft& sum(Name x, std::int64_t axis) const {
    NodeDraft& draft = op_.opset() < 13
                           ? op_.add("ReduceSum", {x}).set_integers("axes", Integers{axis})
                           : add_in(twin_domain, op_, "ReduceSum", {x, add_list(op_, "axes", {axis})});
    return draft.set_integer("keepdims", 0);
  }

  Op op_;
  Name a_;
  Name b_;
};

void spell_out(const Op& op) {
  if (!is_onnx(op.node(), {"Einsum"})) return;
  const std::string_view equation = op.text("equation", "");
  const EinsumPlan plan = plan_einsum(equation);
  if (plan.form == Form::none) throw NearMiss("the converter has no rule for '{}'", equation);
  if (!plan.is_sound) throw NearMiss("the converter's rule does not compute '{}'", equation);
  if (const DType dtype = op.input_type(0).dtype; is_integer(dtype) && bits_of(dtype) < 32)
    throw NearMiss("the ops that would replace it do not take {}", dtype);
  // A product broadcasts a summed axis of size 1; a matrix product does not.
  if (plan.form == Form::matmul && op.input_type(0).shape && op.input_type(1).shape &&
      conflict(op.input_type(0).shape->end()[plan.swaps_a ? -2 : -1],
               op.input_type(1).shape->end()[plan.swaps_b ? -1 : -2])) {
    throw NearMiss("it broadcasts the axis that it sums");
  }
  end_with(op, Speller(op).spell(plan));
}

}  // namespace

EinsumPlan plan_einsum(std::string_view equation) {
  const std::optional<Terms> terms = terms_of(std::string(equation));
  if (!terms) return {};
  const auto& [a, b, out] = *terms;
  if (out == a && a.contains(b)) {
    // Dots after the scaled axes do not move them.
    return {Form::scale, a == b || is_plain(a.substr(0, a.find(b) + b.size())), a.find(b)};
  }
  if (out.size() == 2 && out == a + b) return {Form::outer, is_plain(out)};
  return plan_matmul(*terms).value_or(plan_products(*terms));
}

void adjust_einsum(Rewriter& rewriter, const PassOptions& /*options*/) {
  for_each_named(rewriter, {"Einsum"}, spell_out);
}

}  // namespace graphlens::onnx::lite
