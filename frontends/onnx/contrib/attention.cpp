#include <algorithm>
#include <array>

#include "frontends/onnx/contrib/rules.h"

namespace graphlens::onnx::contrib {
namespace {

/// The size of one of `parts` equal shares of an input's last axis.
Dim share_of(const OpContext& op, std::size_t slot, const Dim& parts, std::string_view what) {
  return divide_evenly(op, {slot, -1}, op.dim(slot, -1), parts, what);
}

/// Masks, lengths and caches of these ops have more forms, and so more limits, than the rules follow.
template <ops::Rule Rule>
void with_unknown_limits(OpContext& op) {
  Rule(op);
  const auto is_open = [](const FactPtr& input) {
    return input && count_elements(input->type.shape).is_symbolic();
  };
  if (std::ranges::any_of(op.inputs().subspan(1), is_open))
    op.remarks().requirements.push_back({Cause::unknown_rule});
}

/// The widths of the key and the value, which the weights hold side by side after the query's.
std::pair<Dim, Dim> projected_widths(const OpContext& op, std::int64_t heads) {
  const auto sizes = op.integers("qkv_hidden_sizes");
  if (!sizes || sizes->empty()) {
    const Dim width = share_of(op, 1, 3, "a query, a key and a value");
    return {width, width};
  }
  if (sizes->size() != 3) op.fail_attribute("qkv_hidden_sizes", "with {} sizes, not 3", sizes->size());
  for (const std::int64_t size : *sizes) {
    if (size % heads != 0)
      op.fail_attribute("qkv_hidden_sizes", "with {}, which {} heads do not divide", size, heads);
  }
  require_size(op, {1, 1}, Dim((*sizes)[0]) + (*sizes)[1] + (*sizes)[2], "the sum of qkv_hidden_sizes");
  return {(*sizes)[1], (*sizes)[2]};
}

template <std::size_t Past>
void attention(OpContext& op) {
  const std::int64_t heads = positive_attribute(op, "num_heads");
  require_rank(op, 0, 3);
  require_rank(op, 1, 2);
  require_equal(op, {0, 2}, {1, 0}, "width");
  require_vectors(op, {2}, 1);
  const auto [key_width, value_width] = projected_widths(op, heads);
  require_rank(op, Past, 5);
  require_size(op, {Past, 2}, heads, "num_heads");

  const Dim batch = require_equal(op, {0, 0}, {Past, 1}, "batch size");
  const Dim sequence = op.dim(0, 1);
  op.set_shape(0, Dims{batch, sequence, value_width});
  Dim total = op.has_input(Past) ? op.dim(Past, 3) + sequence : sequence;
  if (op.integer("past_present_share_buffer", 0) != 0) total = Dim();
  op.set_shape(1, Dims{2, batch, heads, total, floor_div(key_width, heads)});
  op.set_multiply_adds(
      [&] { return batch * sequence * (count_elements(op.shape(1)) + total * (key_width + value_width)); });
}

void multi_head_attention(OpContext& op) {
  enum Input : std::uint8_t {
    query,
    key,
    value,
    bias,
    padding_mask,
    attention_bias,
    past_key,
    past_value,
    past_length
  };
  const std::int64_t heads = positive_attribute(op, "num_heads");
  require_rank_among(op, query, {3, 5});
  require_rank_among(op, key, {3, 4, 5});
  require_rank_among(op, value, {3, 4});
  const Dim batch = require_equal(op, {query, 0}, {key, 0}, "batch size");
  require_equal(op, {query, 0}, {past_key, 0}, "batch size");
  if (has_rank(op, key, 3) && has_rank(op, value, 3)) require_equal(op, {key, 1}, {value, 1}, "length");
  Dim key_size;
  if (has_rank(op, query, 5)) key_size = op.dim(query, 4);
  if (has_rank(op, query, 3) && op.has_input(key)) key_size = share_of(op, query, heads, "heads");
  Dim value_size = op.has_input(value) ? Dim() : key_size;
  if (has_rank(op, value, 3)) value_size = floor_div(op.dim(value, 2), heads);
  if (has_rank(op, value, 4)) value_size = op.dim(value, 3);
  if (has_rank(op, key, 3)) require_equal(op, {query, 2}, {key, 2}, "width");
  op.set_shape(0,
               Dims{batch, op.dim(query, 1), has_rank(op, value, 3) ? op.dim(value, 2) : value_size * heads});

  // With a past length, past and present are one buffer, whose size the run decides.
  Dim total;
  if (has_rank(op, key, 3) && !op.has_input(past_length)) {
    total = op.dim(key, 1) + (op.has_input(past_key) ? op.dim(past_key, 2) : 0);
  }
  op.set_shape(1, Dims{batch, heads, total, key_size});
  op.set_shape(2, Dims{batch, heads, total, value_size});
  op.set_multiply_adds([&] {
    Dim keys = total;
    if (has_rank(op, key, 4)) keys = op.dim(key, 2);
    if (has_rank(op, key, 5) || has_rank(op, query, 5)) keys = op.dim(op.has_input(key) ? key : query, 1);
    return batch * heads * op.dim(query, 1) * keys * (key_size + value_size);
  });
}

void group_query_attention(OpContext& op) {
  enum Input : std::uint8_t { query, key, value, past_key, past_value };
  const std::int64_t heads = positive_attribute(op, "num_heads");
  const std::int64_t kv_heads = positive_attribute(op, "kv_num_heads");
  if (heads % kv_heads != 0)
    op.fail_attribute("kv_num_heads", "= {}, which does not divide num_heads = {}", kv_heads, heads);
  require_rank(op, query, 3);

  const bool is_packed = !op.has_input(key);
  const Dim size = share_of(op, query, is_packed ? (Dim(kv_heads) * 2) + heads : heads, "heads");
  const Dim batch = op.dim(query, 0);
  op.set_shape(0, Dims{batch, op.dim(query, 1), is_packed ? size * heads : op.dim(query, 2)});
  op.set_multiply_adds([&] {
    const Dim keys = op.dim(query, 1) + (op.has_input(past_key) ? op.dim(past_key, 2) : 0);
    return batch * heads * op.dim(query, 1) * keys * size * 2;
  });

  for (const std::size_t slot : {key, value}) {
    const std::size_t past = slot + past_key - key;
    require_rank(op, slot, 3);
    require_size(op, {slot, 2}, size * kv_heads, "kv_num_heads and the query's heads");
    require_rank(op, past, 4);
    require_equal(op, {query, 0}, {slot, 0}, "batch size");
    require_equal(op, {query, 0}, {past, 0}, "batch size");
    require_size(op, {past, 1}, kv_heads, "kv_num_heads");
    // The cache may be a buffer that it shares with the past, and may hold packed elements.
    const bool is_plain = op.integer("kv_cache_bit_width", 0) == 0;
    op.set_shape(slot, Dims{batch, kv_heads, Dim(), is_plain ? size : op.dim(past, 3)});
    if (is_plain && !op.has_input(past)) op.output(slot).type.dtype = op.dtype(query);
  }
}

void rotary_embedding(OpContext& op) {
  enum Input : std::uint8_t { input, positions, cosines, sines };
  if (op.integer("is_packed_batching", 0) == 0) require_rank_among(op, input, {3, 4});
  require_rank(op, cosines, 2);
  require_rank(op, sines, 2);
  require_equal(op, {cosines, 0}, {sines, 0}, "width");
  require_equal(op, {cosines, 1}, {sines, 1}, "width");
  op.set_shape(0, op.shape(input));
  if (op.flag("is_packed_batching")) return;
  // A single position is that of the first step.
  const bool has_offset = !has_rank(op, positions, 2) && op.scalar(positions).is_known();
  const Dim end = op.dim(input, -2) + (has_offset ? op.scalar(positions) : 0);
  op.require({at_most(end, op.dim(cosines, 0))}, Cause::index,
             {blame(op, {input, -2}), Blame::dim(cosines, 0)}, [&] {
               return fmt::format("needs {} positions for {}, but its cache is {}", end, op.show(input),
                                  op.show(cosines));
             });
}

}  // namespace

std::span<const Binding> attention_rules() {
  static constexpr auto rules = std::to_array<Binding>({
      {"Attention", with_unknown_limits<attention<4>>},
      {"GroupQueryAttention", with_unknown_limits<group_query_attention>},
      {"MultiHeadAttention", with_unknown_limits<multi_head_attention>},
      {"QAttention", with_unknown_limits<attention<8>>},
      {"RotaryEmbedding", with_unknown_limits<rotary_embedding>},
  });
  return rules;
}

}  // namespace graphlens::onnx::contrib
