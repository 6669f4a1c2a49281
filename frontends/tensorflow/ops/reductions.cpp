#include <algorithm>
#include <array>
#include <functional>
#include <map>
#include <ranges>
#include <string>
#include <utility>

#include "core/ops/einsum.h"
#include "frontends/tensorflow/ops/rules.h"

namespace graphlens::tensorflow {
namespace {

void reduce_elements(OpContext& op) {
  const Shape& elements = op.input(0).elements;
  Fact& result = op.output();
  if (!elements || !product(*result.type.shape).is(1)) return;
  const std::string_view name = op.schema().name;
  Dim total;
  if (name == "Prod" || name == "All") total = product(*elements);
  if (name == "Sum") total = std::ranges::fold_left(*elements, Dim(0), std::plus());
  if (!elements->empty() && (name == "Max" || name == "Any" || name == "Min")) {
    total = elements->front();
    for (const Dim& element : *elements) total = name == "Min" ? min(total, element) : max(total, element);
  }
  result.elements = Dims{fit_to(total, result.type.dtype)};
}

void infer_reduction(OpContext& op) {
  const Shape& dims = op.shape(0);
  if (!dims) return;
  const bool keeps_axes = op.flag("keep_dims");
  const auto axes = op.numbers(1);
  if (!axes) {
    op.set_shape(0, keeps_axes ? Shape(Dims(dims->size())) : Shape());
    return;
  }
  const std::vector<bool> is_reduced = axis_flags(op, *axes, dims->size(), 1, true);
  Dims kept;
  for (std::size_t axis = 0; axis < dims->size(); ++axis) {
    if (keeps_axes || !is_reduced[axis]) kept.push_back(is_reduced[axis] ? Dim(1) : (*dims)[axis]);
  }
  op.set_shape(0, std::move(kept));
  reduce_elements(op);
}

void infer_arg_reduction(OpContext& op) {
  Shape dims = op.shape(0);
  if (!dims) return;
  require_rank_at_least(op, 0, 1);
  const auto axis = axis_in(op, 1, dims->size());
  if (axis) dims->erase(dims->begin() + static_cast<std::ptrdiff_t>(*axis));
  op.set_shape(0, axis ? std::move(dims) : Dims(dims->size() - 1));
}

Dims matrix_product(const OpContext& op, bool swaps_a, bool swaps_b) {
  const InputAxis in_a{0, swaps_a ? -2 : -1};
  const InputAxis in_b{1, swaps_b ? -1 : -2};
  if (conflict(op.dim(0, in_a.axis), op.dim(1, in_b.axis))) {
    op.fail(Code::shape_mismatch, {blame(op, in_b), blame(op, in_a)},
            "multiplies {}{} by {}{}, but {} columns meet {} rows", op.show(0),
            swaps_a ? ", transposed," : "", op.show(1), swaps_b ? ", transposed" : "", op.dim(0, in_a.axis),
            op.dim(1, in_b.axis));
  }
  return {op.dim(0, swaps_a ? -1 : -2), op.dim(1, swaps_b ? -2 : -1)};
}

void infer_mat_mul(OpContext& op) {
  require_rank(op, 0, 2);
  require_rank(op, 1, 2);
  infer_scalars(op);
  op.set_shape(0, matrix_product(op, op.flag("transpose_a"), op.flag("transpose_b")));
}

void infer_batch_mat_mul(OpContext& op) {
  require_rank_at_least(op, 0, 2);
  require_rank_at_least(op, 1, 2);
  const Dims matrix = matrix_product(op, op.flag("adj_x"), op.flag("adj_y"));
  const bool broadcasts = op.schema().name != "BatchMatMul";
  if (broadcasts ? !op.shape(0) || !op.shape(1) : !op.shape(0) && !op.shape(1)) return;
  const std::size_t rank = std::max(op.shape(0).value_or(Dims()).size(), op.shape(1).value_or(Dims()).size());
  if (!broadcasts) {
    require_rank(op, 0, rank);
    require_rank(op, 1, rank);
  }

  Dims batch;
  for (auto axis = -static_cast<std::int64_t>(rank); axis < -2; ++axis) {
    const auto size_at = [&](std::size_t slot) {
      return -axis > std::ssize(*op.shape(slot)) ? Dim(1) : op.dim(slot, axis);
    };
    const auto size = broadcasts ? broadcast(size_at(0), size_at(1)) : std::nullopt;
    batch.push_back(size ? *size : require_equal(op, {0, axis}, {1, axis}, "the batch"));
  }
  op.set_shape(0, join_shapes(std::move(batch), matrix));
}

/// Only the axes under an ellipsis are broadcast.
void require_equal_labels(const OpContext& op) {
  const std::string_view equation = op.string("equation", "");
  std::map<char, InputAxis> first_use;
  std::size_t slot = 0;
  for (const auto letters : std::views::split(equation.substr(0, equation.find("->")), ',')) {
    std::string term(std::from_range, letters);
    std::erase(term, ' ');
    const std::size_t dots = term.find('.');
    for (std::size_t position = 0; position < term.size(); ++position) {
      if (term[position] == '.') continue;
      const InputAxis at{slot,
                         static_cast<std::int64_t>(position) - (position > dots ? std::ssize(term) : 0)};
      require_equal(op, first_use.try_emplace(term[position], at).first->second, at,
                    fmt::format("the size of '{}'", term[position]));
    }
    ++slot;
  }
}

void infer_einsum(OpContext& op) {
  op.set_shape(0, solve_einsum(op).result);
  require_equal_labels(op);
}

}  // namespace

std::span<const Rule> reduction_rules() {
  static constexpr auto rules = std::to_array<Rule>({
      {"All Any EuclideanNorm Max Mean Min Prod ReduceJoin Sum", infer_reduction},
      {"ArgMax ArgMin", infer_arg_reduction},
      {"MatMul QuantizedMatMul SparseMatMul _FusedMatMul", infer_mat_mul},
      {"BatchMatMul BatchMatMulV2 BatchMatMulV3", infer_batch_mat_mul},
      {"Einsum", infer_einsum},
  });
  return rules;
}

}  // namespace graphlens::tensorflow
