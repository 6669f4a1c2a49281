#include <algorithm>
#include <utility>

#include "core/ops/kinds.h"

namespace graphlens::ops {
namespace {

Dim require_inner_sizes(const OpContext& op, const Product& product) {
  const InputAxis columns{product.a, product.transposes_a && !has_rank(op, product.a, 1) ? -2 : -1};
  const InputAxis rows{product.b, product.transposes_b || has_rank(op, product.b, 1) ? -1 : -2};
  const Dim a = op.dim(columns.slot, columns.axis);
  const Dim b = op.dim(rows.slot, rows.axis);
  const std::initializer_list<Blame> blames{blame(op, rows), blame(op, columns)};
  if (op.needs({{same_size(a, b)}}, Cause::equal_sizes, blames)) return merge(a, b);
  const bool fits_transposed = op.dim(product.b, -3 - rows.axis) == a;
  throw RuleFailure(
      {.message = fmt::format("multiplies {}{} by {}{}, but the inner sizes {} and {} differ",
                              op.show(product.a), product.transposes_a ? ", transposed," : "",
                              op.show(product.b), product.transposes_b ? ", transposed" : "", a, b),
       .blames = blames,
       .help = fits_transposed
                   ? fmt::format("'{}' would fit if it were transposed.", op.node().inputs[product.b])
                   : ""});
}

Dim batch_size(const OpContext& op, const Product& product, std::int64_t axis) {
  if (!product.broadcasts) return require_equal(op, {product.a, axis}, {product.b, axis}, "the batch");
  const auto size_of = [&](std::size_t slot) {
    return -axis <= std::ssize(*op.shape(slot)) ? op.dim(slot, axis) : Dim(1);
  };
  const std::initializer_list<Blame> blames{blame(op, {product.b, axis}), blame(op, {product.a, axis})};
  if (needs_broadcast(op, size_of(product.a), size_of(product.b), blames))
    return broadcast(size_of(product.a), size_of(product.b));
  op.fail(Code::shape_mismatch, blames, "multiplies {} by {}, but the batch sizes {} and {} do not broadcast",
          op.show(product.a), op.show(product.b), size_of(product.a), size_of(product.b));
}

}  // namespace

Shape matmul(const OpContext& op, const Product& product) {
  const Shape& left = op.shape(product.a);
  const Shape& right = op.shape(product.b);
  const std::size_t rank = std::max(left ? left->size() : 0, right ? right->size() : 0);
  for (const std::size_t slot : {product.a, product.b})
    product.broadcasts ? require_rank_at_least(op, slot, 1) : require_rank(op, slot, std::max(rank, 2UZ));
  if (product.broadcasts ? !left || !right : !left && !right) return std::nullopt;
  const Dim inner = require_inner_sizes(op, product);

  Dims result;
  for (auto axis = -static_cast<std::int64_t>(rank); axis < -2; ++axis)
    result.push_back(batch_size(op, product, axis));
  if (!has_rank(op, product.a, 1)) result.push_back(op.dim(product.a, product.transposes_a ? -1 : -2));
  if (!has_rank(op, product.b, 1)) result.push_back(op.dim(product.b, product.transposes_b ? -2 : -1));
  op.set_multiply_adds([&] { return graphlens::product(result) * inner; });
  return result;
}

}  // namespace graphlens::ops
