#include <algorithm>

#include "core/passes/op.h"
#include "frontends/onnx/passes/list.h"

namespace graphlens::onnx::passes {
namespace {

/// Add broadcasts both ways, and Gemm only its addend.
bool fits_product(const Shape& addend, const Shape& product) {
  if (!addend || !product || addend->size() > product->size()) return false;
  return std::ranges::equal(
      *addend, std::span(*product).last(addend->size()), [](const Dim& size, const Dim& own) {
        return size.is(1) || provably_equal(size, own) || (own.is_number() && !own.is(1));
      });
}

/// Why there can be no Gemm, or nothing.
std::string obstacle(const Op& matmul, const Op& add, std::size_t addend) {
  if (add.opset() < 7) return "Gemm broadcasts as Add does only from opset 7";
  if (!matmul.is_read_once())
    return fmt::format("the product '{}' has other readers", matmul.node().outputs.front());
  for (const std::size_t slot : {0UZ, 1UZ}) {
    const Shape& shape = matmul.input_type(slot).shape;
    if (!shape) return fmt::format("the rank of '{}' is not known", matmul.input_name(slot));
    if (shape->size() != 2)
      return fmt::format("'{}' has rank {}, and Gemm takes matrices", matmul.input_name(slot), shape->size());
  }
  const Type& product = matmul.output_type();
  if (!is_float(product.dtype)) return fmt::format("runtimes have no Gemm of {}", product.dtype);
  if (!fits_product(add.input_type(addend).shape, product.shape)) {
    return fmt::format("the addend, {}, may be larger than the product, {}", add.input_type(addend), product);
  }
  return {};
}

void make_gemm(const Op& add) {
  for (const std::size_t slot : {0UZ, 1UZ}) {
    const Op matmul = add.producer(slot);
    if (!matmul.is("MatMul")) continue;
    if (std::string reason = obstacle(matmul, add, 1 - slot); !reason.empty()) {
      add.skip(std::move(reason));
      continue;
    }
    add.rewriter()
        .replace(add.id(), "Gemm", {matmul.input_name(0), matmul.input_name(1), add.input_name(1 - slot)})
        .from(matmul.node());
    return;
  }
}

}  // namespace

Pass fuse_matmul_add_pass() {
  return {.name = "fuse-matmul-add",
          .summary = "Make a Gemm of a MatMul of matrices and the Add after it",
          .run = [](Rewriter& rewriter, const PassOptions&) { for_each_op(rewriter, {"Add"}, make_gemm); }};
}

}  // namespace graphlens::onnx::passes
