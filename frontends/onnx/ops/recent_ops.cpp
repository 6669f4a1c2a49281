#include "frontends/onnx/ops/recent_ops.h"

#include <array>
#include <bit>

#include "core/ops/shapes.h"
#include "frontends/onnx/contrib/demands.h"
#include "frontends/onnx/dtypes.h"
#include "frontends/onnx/ops/contents.h"

namespace graphlens::onnx {
namespace recent {
namespace {

using contrib::demand_match;
using contrib::demand_rank;
using contrib::demand_size;
using contrib::positive_attribute;

void like_first(OpContext& op) { op.set_shape(0, op.shape(0)); }

void along_axis(OpContext& op) {
  if (const Shape& shape = op.shape(0)) normalize_axis(op, op.integer("axis", 0), shape->size());
  like_first(op);
}

void gated_unit(OpContext& op) {
  require_one_of(op, "approximate", {"none", "tanh"});
  const Shape& gate = op.shape(0);
  if (gate) demand_rank(op, 1, {gate->size()});
  for (std::int64_t axis = 0; gate && axis < std::ssize(*gate); ++axis) demand_match(op, 1, axis, 0, axis);
  op.set_shape(0, gate ? gate : op.shape(1));
}

/// The first factor may have any rank but 0.
void batched_gemm(OpContext& op) {
  require_rank_at_least(op, 0, 1);
  require_rank(op, 1, 2);
  Shape shape = op.shape(0);
  if (!shape) return;
  const bool is_transposed = op.flag("transA") && shape->size() > 1;
  require_equal(op, {0, is_transposed ? -2 : -1}, {1, op.flag("transB") ? 1 : 0}, "inner size");
  if (is_transposed) (*shape)[shape->size() - 2] = shape->back();
  shape->back() = op.dim(1, op.flag("transB") ? 0 : 1);
  require_broadcast_to(op, 2, *shape);
  op.set_shape(0, std::move(shape));
}

void grouped_matmul(OpContext& op) {
  for (const std::size_t slot : {0, 2, 3}) demand_rank(op, slot, {2});
  demand_rank(op, 1, {3});
  const std::int64_t columns = op.flag("transB") ? 1 : 2;
  demand_match(op, 0, 1, 1, 3 - columns);
  demand_match(op, 2, 0, 0, 0);
  demand_match(op, 3, 0, 1, 0);
  demand_match(op, 3, 1, 1, columns);
  op.set_shape(0, Dims{merge(op.dim(0, 0), op.dim(2, 0)), op.dim(2, 1), op.dim(1, columns)});
}

/// As [batch, heads, length, head size]. An input of rank 3 has its heads in the last axis, and `attribute`
/// counts them.
Dims split_heads(const OpContext& op, std::size_t slot, std::string_view attribute) {
  demand_rank(op, slot, {3, 4});
  if (!contrib::has_rank(op, slot, 3)) return op.shape(slot).value_or(Dims(4));
  if (op.attribute(attribute) == nullptr)
    op.fail(Code::missing_attribute, {}, "lacks the attribute '{}', which {} needs", attribute,
            op.show(slot));
  const std::int64_t heads = positive_attribute(op, attribute);
  if (conflict(floor_mod(op.dim(slot, 2), heads), 0))
    op.fail(Code::shape_mismatch, {Blame::dim(slot, 2)}, "cannot split {} into {} heads", op.show(slot),
            heads);
  return {op.dim(slot, 0), heads, op.dim(slot, 1), floor_div(op.dim(slot, 2), heads)};
}

void require_matching_heads(const OpContext& op, const Dims& query, const Dims& key) {
  if (conflict(query[3], key[3])) {
    op.fail(Code::shape_mismatch, {Blame::shape(1), Blame::shape(0)},
            "has heads of size {} in {}, but of {} in {}", query[3], op.show(0), key[3], op.show(1));
  }
  if (provably_less(0, key[1]) && conflict(floor_mod(query[1], key[1]), 0)) {
    op.fail(Code::shape_mismatch, {Blame::shape(0), Blame::shape(1)},
            "has {} query heads, which is no multiple of its {} key heads", query[1], key[1]);
  }
}

void attention(OpContext& op) {
  constexpr std::size_t past_key = 4;
  const Dims query = split_heads(op, 0, "q_num_heads");
  const Dims key = split_heads(op, 1, "kv_num_heads");
  const Dims value = split_heads(op, 2, "kv_num_heads");
  require_matching_heads(op, query, key);
  demand_match(op, 2, -2, 1, -2);
  const Dim length = merge(key[2], value[2]) + (op.has_input(past_key) ? op.dim(past_key, 2) : 0);
  for (const std::size_t slot : {1, 2}) {
    const Dims& now = slot == 1 ? key : value;
    const std::size_t past = past_key + slot - 1;
    demand_rank(op, past, {4});
    for (const int axis : {1, 3}) demand_size(op, past, axis, now[axis], op.show(slot));
    op.set_shape(slot, Dims{now[0], merge(now[1], op.dim(past, 1)), length, merge(now[3], op.dim(past, 3))});
  }
  if (contrib::has_rank(op, 0, 3)) op.set_shape(0, Dims{query[0], query[2], query[1] * value[3]});
  if (contrib::has_rank(op, 0, 4)) op.set_shape(0, Dims{query[0], query[1], query[2], value[3]});
  op.set_shape(3, Dims{query[0], query[1], query[2], length});
}

void linear_attention(OpContext& op) {
  constexpr std::size_t past = 3;
  require_one_of(op, "update_rule", {"linear", "gated", "delta", "gated_delta"});
  const bool has_own_heads = op.flag("v_num_heads");
  for (const std::size_t slot : {0, 1, 2, 4, 5}) {
    demand_rank(op, slot, {3});
    for (const int axis : {0, 1}) demand_match(op, slot, axis, 0, axis);
  }
  const Dims query = split_heads(op, 0, "q_num_heads");
  const Dims key = split_heads(op, 1, "kv_num_heads");
  const Dims value = split_heads(op, 2, has_own_heads ? "v_num_heads" : "kv_num_heads");
  require_matching_heads(op, query, key);
  const Dims state{query[0], value[1], merge(query[3], key[3]), value[3]};
  demand_rank(op, past, {4});
  for (int axis = 0; axis < 4; ++axis) demand_size(op, past, axis, state[axis], "its other inputs");
  op.set_shape(0, Dims{query[0], query[2], (has_own_heads ? value : query)[1] * value[3]});
  op.output(1).type = Type::tensor(op.dtype(op.has_input(past) ? past : 0), state);
  op.output(2).type =
      Type::tensor(op.output(1).type.dtype, Dims{state[0], query[2], state[1], state[2], state[3]});
}

void causal_convolution(OpContext& op) {
  constexpr std::size_t past = 3;
  require_one_of(op, "activation", {"none", "silu", "swish"});
  for (const std::size_t slot : {0, 1, 3}) demand_rank(op, slot, {3});
  demand_rank(op, 2, {1});
  for (const std::size_t slot : {1, 2}) demand_match(op, slot, 0, 0, 1);
  const Dims state{op.dim(0, 0), op.dim(0, 1), max(op.dim(1, 2) - 1, 0) * positive_attribute(op, "dilation")};
  for (int axis = 0; axis < 3; ++axis) demand_size(op, past, axis, state[axis], "its other inputs");
  like_first(op);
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
    if (!is_packing) demand_size(op, 0, static_cast<std::int64_t>(axis), words, "its count");
    (*shape)[axis] = is_packing ? words : count;
  }
  op.output().type = Type::tensor(is_packing ? word : DType::uint8, std::move(shape));
}

void dequantize_packed(OpContext& op) {
  demand_rank(op, 0, {1});
  const Numbers sizes = op.integers("shape").value_or(Numbers());
  if (!element_count(sizes)) op.fail_attribute("shape", "with a size that is negative or too large");
  op.output().type = Type::tensor(dtype_from_code(op.integer("output_dtype", code_of(DType::float32))),
                                  Dims(sizes.begin(), sizes.end()));
}

// libonnx makes these two outputs as many axes as an input claims to have elements, be it billions.

void affine_grid(OpContext& op) {
  demand_rank(op, 1, {1});
  if (conflict(op.dim(1, 0), 4) && conflict(op.dim(1, 0), 5))
    op.fail(Code::shape_mismatch, {Blame::shape(1)}, "reads {} as its size, which must have 4 or 5 elements",
            op.show(1));
  Shape shape = shape_from_contents(op, 1);
  if (!shape) return;
  shape->erase(shape->begin() + 1);
  shape->emplace_back(std::ssize(*shape) - 1);
  op.set_shape(0, std::move(shape));
}

void columns_to_image(OpContext& op) {
  demand_rank(op, 0, {3});
  for (const std::size_t slot : {1, 2}) demand_rank(op, slot, {1});
  demand_match(op, 2, 0, 1, 0);
  for (const std::string_view name : {"dilations", "strides", "pads"}) {
    const Dim wanted = op.dim(1, 0) * (name == "pads" ? 2 : 1);
    if (const auto values = op.integers(name); values && conflict(std::ssize(*values), wanted))
      op.fail_attribute(name, "of length {}, but needs {} values", values->size(), wanted);
  }
  Shape shape = shape_from_contents(op, 1);
  if (!shape) return;
  const Shape block = shape_from_contents(op, 2);
  shape->insert(shape->begin(), {op.dim(0, 0), block ? floor_div(op.dim(0, 1), product(*block)) : Dim()});
  op.set_shape(0, std::move(shape));
}

struct VersionedRule {
  std::string_view op;
  void (*infer)(OpContext&);
  std::int64_t since_version = 1;
};

constexpr auto versioned_rules = std::to_array<VersionedRule>({
    {"AffineGrid", affine_grid},
    {"Attention", attention},
    {"CausalConvWithState", causal_convolution},
    {"Col2Im", columns_to_image},
    {"DequantizePacked", dequantize_packed},
    {"Expm1", like_first},
    {"GeGLU", gated_unit},
    {"Gemm", batched_gemm, 29},
    {"GroupedMatMul", grouped_matmul},
    {"LinearAttention", linear_attention},
    {"Log1p", like_first},
    {"LogCumSumExp", along_axis},
    // Floats no longer need `fmod`.
    {"Mod", [](OpContext& op) { op.set_shape(0, broadcast(op, {0, 1})); }, 28},
    {"Pack", pack},
    {"SwiGLU", gated_unit},
    {"Unpack", pack},
});

}  // namespace
}  // namespace recent

void add_recent_rule(OpSchema& schema) {
  for (const recent::VersionedRule& rule : recent::versioned_rules) {
    if (schema.domain.empty() && rule.op == schema.name && schema.since_version >= rule.since_version)
      schema.infer = rule.infer;
  }
}

}  // namespace graphlens::onnx
