// Ops that libonnx lacks, or cannot be trusted with.
#include <array>
#include <bit>

#include "frontends/onnx/dtypes.h"
#include "frontends/onnx/ops/rules.h"

namespace graphlens::onnx {
namespace {

void accumulate(OpContext& op) {
  if (const Shape& shape = op.shape(0)) normalize_axis(op, op.integer("axis", 0), shape->size());
  ops::same_shape(op);
}

void gated_unit(OpContext& op) {
  require_one_of(op, "approximate", {"none", "tanh"});
  op.set_shape(0, require_same_shape(op, 0, 2));
}

void grouped_matmul(OpContext& op) {
  for (const std::size_t slot : {0, 2, 3}) require_rank(op, slot, 2);
  require_rank(op, 1, 3);
  const std::int64_t columns = op.flag("transB") ? 1 : 2;
  require_equal(op, {1, 3 - columns}, {0, 1}, "the sizes that they share");
  require_equal(op, {0, 0}, {2, 0}, "the sizes that they share");
  require_equal(op, {1, 0}, {3, 0}, "the sizes that they share");
  require_equal(op, {1, columns}, {3, 1}, "the sizes that they share");
  op.set_shape(0, Dims{merge(op.dim(0, 0), op.dim(2, 0)), op.dim(2, 1), op.dim(1, columns)});
}

void causal_convolution(OpContext& op) {
  constexpr std::size_t past = 3;
  require_one_of(op, "activation", {"none", "silu", "swish"});
  for (const std::size_t slot : {0, 1, 3}) require_rank(op, slot, 3);
  require_rank(op, 2, 1);
  for (const std::size_t slot : {1, 2}) require_equal(op, {0, 1}, {slot, 0}, "the sizes that they share");
  require_size(op, {1, 1}, 1, "as each channel has a kernel of its own");
  const Dims state{op.dim(0, 0), op.dim(0, 1), max(op.dim(1, 2) - 1, 0) * positive_attribute(op, "dilation")};
  require_shape(op, past, state, "for its other inputs");
  ops::same_shape(op);
  op.set_shape(1, state);
}

/// How many words of this dtype hold `count` codes.
Dim packed_size(const OpContext& op, const Dim& count, DType word) {
  if (op.attribute("radix") == nullptr && op.attribute("bits") == nullptr)
    op.fail(Code::missing_attribute, {}, "needs the attribute 'bits', or 'radix' and 'group_size'");
  const std::int64_t group = positive_attribute(op, "group_size");
  std::int64_t bits = positive_attribute(op, "bits");
  if (const auto radix = op.integer("radix")) {
    std::int64_t codes = 1;
    for (std::int64_t digit = 0; digit < group; ++digit) {
      if (*radix < 2 || __builtin_mul_overflow(codes, *radix, &codes))
        op.fail_attribute("radix", "= {}, but it must be at least 2, and a group must fit in 63 bits",
                          *radix);
    }
    bits = std::bit_width(static_cast<std::uint64_t>(codes - 1));
  }
  return bits_of(word) > 0 ? ceil_div(ceil_div(count, group) * bits, bits_of(word)) : Dim();
}

void pack(OpContext& op) {
  const bool is_packing = op.schema().name == "Pack";
  const DType word =
      is_packing ? dtype_from_code(op.integer("output_type", code_of(DType::uint8))) : op.dtype(0);
  Shape shape = op.shape(0);
  if (shape) {
    const std::size_t axis = normalize_axis(op, op.integer("axis", -1), shape->size());
    const Dim count = is_packing ? (*shape)[axis] : op.scalar(1);
    const Dim words = packed_size(op, count, word);
    if (!is_packing) require_size(op, {0, static_cast<std::int64_t>(axis)}, words, "its count");
    (*shape)[axis] = is_packing ? words : count;
  }
  op.output().type = Type::tensor(is_packing ? word : DType::uint8, std::move(shape));
}

void dequantize_packed(OpContext& op) {
  require_rank(op, 0, 1);
  const Numbers sizes = op.integers("shape").value_or(Numbers());
  if (!element_count(sizes)) op.fail_attribute("shape", "with a size that is negative or too large");
  op.output().type = Type::tensor(dtype_from_code(op.integer("output_dtype", code_of(DType::float32))),
                                  Dims(sizes.begin(), sizes.end()));
}

// libonnx makes these two outputs as many axes as an input claims to have elements, be it billions.

void affine_grid(OpContext& op) {
  require_rank(op, 1, 1);
  if (conflict(op.dim(1, 0), 4) && conflict(op.dim(1, 0), 5))
    op.fail(Code::shape_mismatch, {Blame::shape(1)}, "reads {} as its size, which must have 4 or 5 elements",
            op.show(1));
  Shape shape = shape_from_contents(op, 1);
  if (!shape) return;
  shape->erase(shape->begin() + 1);
  shape->emplace_back(std::ssize(*shape) - 1);
  op.set_shape(0, std::move(shape));
}

/// That input 0 has a column for each place of the block in the image, and whole channels.
void require_columns(const OpContext& op, const Dims& image, const Dims& block) {
  const auto entry = [&](std::string_view name, std::size_t position, std::int64_t fallback) {
    const Numbers values = op.integers(name).value_or(Numbers());
    return position < values.size() ? values[position] : fallback;
  };
  Dim places = 1;
  for (std::size_t i = 0; i < image.size() && i < block.size(); ++i) {
    const Dim reach = ((block[i] - 1) * entry("dilations", i, 1)) + 1;
    const Dim length = image[i] + entry("pads", i, 0) + entry("pads", i + image.size(), 0);
    places = places * (floor_div(length - reach, entry("strides", i, 1)) + 1);
  }
  require_size(op, {0, 2}, places, "one for each place of the block");
  divide_evenly(op, {0, 1}, op.dim(0, 1), product(block), "blocks");
}

void columns_to_image(OpContext& op) {
  require_rank(op, 0, 3);
  for (const std::size_t slot : {1, 2}) require_rank(op, slot, 1);
  require_equal(op, {1, 0}, {2, 0}, "the sizes that they share");
  for (const std::string_view name : {"dilations", "strides", "pads"}) {
    const Dim wanted = op.dim(1, 0) * (name == "pads" ? 2 : 1);
    if (const auto values = op.integers(name); values && conflict(std::ssize(*values), wanted))
      op.fail_attribute(name, "of length {}, but needs {} values", values->size(), wanted);
  }
  Shape shape = shape_from_contents(op, 1);
  if (!shape) return;
  const Shape block = shape_from_contents(op, 2);
  if (block) require_columns(op, *shape, *block);
  shape->insert(shape->begin(), {op.dim(0, 0), block ? floor_div(op.dim(0, 1), product(*block)) : Dim()});
  op.set_shape(0, std::move(shape));
}

constexpr auto recent_table = std::to_array<Binding>({
    {"AffineGrid", affine_grid},
    {"CausalConvWithState", causal_convolution},
    {"Col2Im", columns_to_image},
    {"DequantizePacked", dequantize_packed},
    {"Expm1 Log1p", ops::same_shape},
    {"GeGLU SwiGLU", gated_unit},
    {"GroupedMatMul", grouped_matmul},
    {"LogCumSumExp", accumulate},
    {"Pack Unpack", pack},
});

}  // namespace

std::span<const Binding> recent_rules() { return recent_table; }

}  // namespace graphlens::onnx
