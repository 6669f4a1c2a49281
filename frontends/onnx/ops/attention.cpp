#include <array>

#include "frontends/onnx/ops/rules.h"

namespace graphlens::onnx {
namespace {

/// A query, a key or a value, whose heads have an axis of their own or share the last.
struct Heads {
  Heads(const OpContext& op, std::size_t slot, std::string_view count_attribute) {
    require_rank_among(op, slot, {3, 4});
    if (has_rank(op, slot, 4)) {
      count = op.dim(slot, 1);
      length = op.dim(slot, 2);
      size = op.dim(slot, 3);
    } else if (has_rank(op, slot, 3)) {
      if (op.attribute(count_attribute) == nullptr)
        op.fail(Code::missing_attribute, {Blame::shape(slot)},
                "needs the attribute '{}', because {} has rank 3", count_attribute, op.show(slot));
      count = positive_attribute(op, count_attribute);
      length = op.dim(slot, 1);
      size = divide_evenly(op, {slot, 2}, op.dim(slot, 2), count, "heads");
    }
  }

  Dim count;
  Dim length;
  Dim size;
};

void require_fit(const OpContext& op, const Relation& relation, std::size_t slot, std::size_t other,
                 std::string_view what) {
  op.require({relation}, Cause::equal_sizes, {Blame::shape(slot), Blame::shape(other)},
             [&] { return fmt::format("needs {} to fit {} in {}", op.show(slot), op.show(other), what); });
}

void require_matching_heads(const OpContext& op, const Heads& queries, const Heads& keys) {
  require_fit(op, multiple_of(queries.count, keys.count), 1, 0, "the number of heads");
  require_fit(op, same_size(keys.size, queries.size), 1, 0, "the size of a head");
}

void linear_attention(OpContext& op) {
  constexpr std::size_t past = 3;
  require_one_of(op, "update_rule", {"linear", "gated", "delta", "gated_delta"});
  const bool has_own_heads = op.flag("v_num_heads");
  for (const std::size_t slot : {0, 1, 2, 4, 5}) {
    require_rank(op, slot, 3);
    for (const int axis : {0, 1}) require_equal(op, {0, axis}, {slot, axis}, "batch size and length");
  }
  const Heads queries(op, 0, "q_num_heads");
  const Heads keys(op, 1, "kv_num_heads");
  const Heads values(op, 2, has_own_heads ? "v_num_heads" : "kv_num_heads");
  require_matching_heads(op, queries, keys);
  Dims state{op.dim(0, 0), values.count, merge(queries.size, keys.size), values.size};
  require_shape(op, past, state, "for its other inputs");
  op.set_shape(0, Dims{op.dim(0, 0), queries.length, (has_own_heads ? values : queries).count * values.size});
  op.output(1).type = Type::tensor(op.dtype(op.has_input(past) ? past : 0), state);
  state.insert(state.begin() + 1, queries.length);
  op.output(2).type = Type::tensor(op.output(1).type.dtype, state);
}

void attention(OpContext& op) {
  enum Input : std::uint8_t { query, key, value, mask, past_key, past_value };
  const Heads queries(op, query, "q_num_heads");
  const Heads keys(op, key, "kv_num_heads");
  const Heads values(op, value, "kv_num_heads");
  require_matching_heads(op, queries, keys);
  require_fit(op, same_size(values.count, keys.count), value, key, "the number of heads");
  require_fit(op, same_size(values.length, keys.length), value, key, "length");
  const Dim batch = merge(require_equal(op, {query, 0}, {key, 0}, "batch size"),
                          require_equal(op, {query, 0}, {value, 0}, "batch size"));
  const Dim past = op.has_input(past_key) ? op.dim(past_key, 2) : 0;
  require_shape(op, past_key, Dims{batch, keys.count, past, keys.size}, "for this key");
  require_shape(op, past_value, Dims{batch, values.count, past, values.size}, "for this value");

  const Dim total = past + keys.length;
  if (op.has_input(mask)) {
    // From opset 24 a mask that is too short is padded.
    require_broadcast_to(op, mask,
                         {batch, queries.count, queries.length, op.version() >= 24 ? Dim() : total});
    require_fit(op, at_most(op.dim(mask, -1), total), mask, key, "length, the past included");
  }
  if (op.shape(query)) {
    op.set_shape(0, has_rank(op, query, 3) ? Dims{batch, queries.length, queries.count * values.size}
                                           : Dims{batch, queries.count, queries.length, values.size});
  }
  op.set_shape(1, Dims{batch, keys.count, total, keys.size});
  op.set_shape(2, Dims{batch, values.count, total, values.size});
  op.set_shape(3, Dims{batch, queries.count, queries.length, total});
  op.set_multiply_adds(
      [&] { return batch * queries.count * queries.length * total * (queries.size + values.size); });
}

void rotary_embedding(OpContext& op) {
  enum Input : std::uint8_t { input, cosines, sines, positions };
  const Heads heads(op, input, "num_heads");
  require_same_shape(op, cosines, 2);
  ops::same_shape(op);
  const Dims steps{op.dim(input, 0), heads.length};
  if (!op.has_input(positions)) {
    require_shape(op, cosines, join_shapes(steps, Dims(1)), "for this input");
    return;
  }
  require_shape(op, positions, steps, "for this input");
  if (const auto range = range_of(op.input(positions)); range && range->is_reached) {
    op.require({at_most(range->highest + 1, op.dim(cosines, 0))}, Cause::index,
               {Blame::contents(positions), Blame::dim(cosines, 0)},
               [&] { return fmt::format("looks up position {} in {}", range->highest, op.show(cosines)); });
  }
}

constexpr auto attention_table = std::to_array<Binding>(
    {{"Attention", attention}, {"LinearAttention", linear_attention}, {"RotaryEmbedding", rotary_embedding}});

}  // namespace

std::span<const Binding> attention_rules() { return attention_table; }

}  // namespace graphlens::onnx
