#include <algorithm>
#include <array>

#include "core/ops/contents.h"
#include "frontends/onnx/contrib/rules.h"

namespace graphlens::onnx::contrib {
namespace {

/// The size of one of `parts` equal shares of an input's last axis.
Dim share_of(const OpContext& op, std::size_t slot, const Dim& parts, std::string_view what) {
  return divide_evenly(op, {slot, -1}, op.dim(slot, -1), parts, what);
}

/// For a form whose limits the rule does not follow, as they depend on lengths that come as data.
void note_unknown_limits(const OpContext& op) {
  const auto is_open = [](const FactPtr& input) {
    return input && count_elements(input->type.shape).is_symbolic();
  };
  if (std::ranges::any_of(op.inputs(), is_open)) op.remarks().requirements.push_back({Cause::unknown_rule});
}

/// The sizes of the scores: each of `queries` tokens attends to `keys`, with those in the cache.
struct Scores {
  Dim batch;
  std::int64_t heads = 1;
  Dim queries;
  Dim keys;
};

void require_attention_bias(const OpContext& op, std::size_t slot, const Scores& scores) {
  require_rank(op, slot, 4);
  require_size_among(op, {slot, 0}, {scores.batch, 1}, "the batch size, or 1");
  require_size_among(op, {slot, 1}, {scores.heads, 1}, "num_heads, or 1");
  require_size(op, {slot, 2}, scores.queries, "the query's length");
  require_size(op, {slot, 3}, scores.keys, "the keys' length, with the cache");
}

/// A mask with a flag for each key, or for each query and key.
void require_key_mask(const OpContext& op, std::size_t slot, const Scores& scores) {
  require_size(op, {slot, 0}, scores.batch, "the batch size");
  if (has_rank(op, slot, 3)) require_size(op, {slot, 1}, scores.queries, "the query's length");
  require_size(op, {slot, -1}, scores.keys, "the keys' length, with the cache");
}

void require_mask_index(const OpContext& op, std::size_t slot, const Scores& scores) {
  const Dim& batch = scores.batch;
  require_rank_among(op, slot, {1, 2, 3, 4});
  if (has_rank(op, slot, 1)) {
    require_size_among(op, {slot, 0}, {batch, batch * 2, (batch * 3) + 2},
                       "where each row ends, or also starts");
  } else if (has_rank(op, slot, 2)) {
    // A single column masks nothing, and may serve all rows.
    require_size_among(op, {slot, 1}, {scores.keys, 1}, "the keys' length with the cache, or 1");
    require_size_among(op, {slot, 0}, {batch, 1}, "the batch size, or 1");
    op.require({same_size(op.dim(slot, 0), batch), same_size(op.dim(slot, 1), 1)}, Cause::equal_sizes,
               {Blame::dim(slot, 0), Blame::dim(0, 0)}, [&] {
                 return fmt::format("needs a row of its mask {} for each of {}", op.show(slot), op.show(0));
               });
  } else if (has_rank(op, slot, 3)) {
    require_key_mask(op, slot, scores);
  } else if (has_rank(op, slot, 4)) {
    require_shape(op, slot, Dims{batch, 1, op.dim(slot, 3), op.dim(slot, 3)}, "for a square mask");
    op.require(
        {at_most(scores.keys, op.dim(slot, 3))}, Cause::index, {Blame::dim(0, 1), Blame::dim(slot, 3)},
        [&] { return fmt::format("has {} keys, more than its mask {} covers", scores.keys, op.show(slot)); });
  }
}

/// The widths of the key and the value, which the weights hold side by side after the query's.
std::pair<Dim, Dim> projected_widths(const OpContext& op, std::int64_t heads) {
  const auto sizes = op.integers("qkv_hidden_sizes");
  if (!sizes || sizes->empty()) {
    const Dim width = share_of(op, 1, 3, "a query, a key and a value");
    divide_evenly(op, {1, 1}, width, heads, "heads");
    return {width, width};
  }
  if (sizes->size() != 3) op.fail_attribute("qkv_hidden_sizes", "with {} sizes, not 3", sizes->size());
  for (const std::int64_t size : *sizes) {
    if (size % heads != 0)
      op.fail_attribute("qkv_hidden_sizes", "with {}, which {} heads do not divide", size, heads);
  }
  if ((*sizes)[0] != (*sizes)[1])
    op.fail_attribute("qkv_hidden_sizes", "with {} for the query, but {} for the key", (*sizes)[0],
                      (*sizes)[1]);
  require_size(op, {1, 1}, Dim((*sizes)[0]) + (*sizes)[1] + (*sizes)[2], "the sum of qkv_hidden_sizes");
  return {(*sizes)[1], (*sizes)[2]};
}

/// What Attention and QAttention share.
Scores projecting_attention(OpContext& op, std::size_t mask, std::size_t past) {
  const std::int64_t heads = positive_attribute(op, "num_heads");
  require_rank(op, 0, 3);
  require_rank(op, 1, 2);
  require_equal(op, {0, 2}, {1, 0}, "width");
  require_vectors(op, {2}, 1);
  const auto [key_width, value_width] = projected_widths(op, heads);
  const Dim size = floor_div(key_width, heads);
  require_rank(op, past, 5);
  require_size(op, {past, 0}, 2, "keys and values");
  require_size(op, {past, 2}, heads, "num_heads");
  require_size(op, {past, 4}, size, "the size of a head");
  if (op.has_input(past) && conflict(key_width, value_width))
    op.fail_attribute("qkv_hidden_sizes", "with two widths for the keys and values of one cache");

  Scores scores{require_equal(op, {0, 0}, {past, 1}, "batch size"), heads, op.dim(0, 1), op.dim(0, 1)};
  if (op.has_input(past)) scores.keys = scores.keys + op.dim(past, 3);
  if (op.flag("past_present_share_buffer")) {
    scores.keys = Dim();
    note_unknown_limits(op);
  }
  require_mask_index(op, mask, scores);
  op.set_shape(0, Dims{scores.batch, scores.queries, value_width});
  op.set_shape(1, Dims{2, scores.batch, heads, scores.keys, size});
  op.set_multiply_adds([&] {
    return scores.batch * scores.queries *
           (count_elements(op.shape(1)) + scores.keys * (key_width + value_width));
  });
  return scores;
}

void attention(OpContext& op) { require_attention_bias(op, 5, projecting_attention(op, 3, 4)); }

void quantized_attention(OpContext& op) {
  projecting_attention(op, 5, 8);
  for (const std::size_t slot : {3U, 6U}) require_single(op, slot);
  for (const std::size_t slot : {4U, 7U}) {
    require_rank_among(op, slot, {0, 1});
    require_per_column(op, slot, op.dim(1, 1));
  }
}

/// The cache's keys, and its values in the next slot.
void require_cache(const OpContext& op, std::size_t keys, std::int64_t heads, const Dim& size) {
  require_together(op, keys, keys + 1);
  for (const std::size_t slot : {keys, keys + 1}) {
    require_rank(op, slot, 4);
    require_equal(op, {0, 0}, {slot, 0}, "batch size");
    require_size(op, {slot, 1}, heads, "the number of heads");
    require_size(op, {slot, 3}, size, "the size of a head");
  }
  require_equal(op, {keys, 2}, {keys + 1, 2}, "length");
}

/// MultiHeadAttention's keys and values: how many there are, and the size of a value's head. They come as
/// [batch, length, width], as [batch, heads, length, size], or packed into the key or the query.
std::pair<Dim, Dim> keys_and_values(const OpContext& op, std::int64_t heads, const Dim& size) {
  enum Input : std::uint8_t { query, key, value };
  if (!op.has_input(key)) {
    require_together(op, value, key);
    if (has_rank(op, query, 5))
      require_shape(op, query, Dims{Dim(), Dim(), heads, 3, Dim()}, "without a key");
    return {op.dim(query, 1), size};
  }
  require_rank(op, query, 3);
  const Dim batch = require_equal(op, {query, 0}, {key, 0}, "batch size");
  if (!op.has_input(value)) {
    require_shape(op, key, Dims{batch, Dim(), heads, 2, size}, "without a value");
    return {op.dim(key, 1), size};
  }
  require_rank_among(op, key, {3, 4});
  if (has_rank(op, key, 4)) {
    require_shape(op, key, Dims{batch, heads, Dim(), size}, "for its heads");
    require_same_shape(op, key, 2);
    return {op.dim(key, 2), size};
  }
  if (!op.shape(key)) return {};
  require_rank(op, value, 3);
  require_equal(op, {query, 0}, {value, 0}, "batch size");
  require_equal(op, {query, 2}, {key, 2}, "width");
  return {require_equal(op, {key, 1}, {value, 1}, "length"), share_of(op, value, heads, "heads")};
}

void multi_head_attention(OpContext& op) {
  enum Input : std::uint8_t {
    query,
    key,
    value,
    bias,
    mask,
    attention_bias,
    past_key,
    past_value,
    past_length
  };
  const std::int64_t heads = positive_attribute(op, "num_heads");
  require_rank_among(op, query, {3, 5});
  Dim size;
  if (has_rank(op, query, 5)) size = op.dim(query, 4);
  if (has_rank(op, query, 3) && op.has_input(key)) size = share_of(op, query, heads, "heads");
  const auto [length, value_size] = keys_and_values(op, heads, size);
  require_shape(op, bias, Dims{((size * 2) + value_size) * heads}, "for the query, the key and the value");
  require_cache(op, past_key, heads, size == value_size ? size : Dim());
  require_size(op, {past_key, 3}, size, "the size of a head");

  Scores scores{op.dim(query, 0), heads, op.dim(query, 1), length};
  if (op.has_input(past_key)) scores.keys = has_rank(op, key, 3) ? length + op.dim(past_key, 2) : Dim();
  // With a past length, past and present are one buffer, whose size the run decides.
  if (op.has_input(past_length)) scores.keys = Dim();
  if (!scores.keys.is_known()) note_unknown_limits(op);
  require_rank_among(op, mask, {1, 2, 3});
  if (has_rank(op, mask, 1)) {
    require_size_among(op, {mask, 0}, {scores.batch, (scores.batch * 3) + 2},
                       "where each row ends, or also starts");
  } else {
    require_key_mask(op, mask, scores);
  }
  require_attention_bias(op, attention_bias, scores);

  op.set_shape(
      0, Dims{scores.batch, scores.queries, has_rank(op, value, 3) ? op.dim(value, 2) : value_size * heads});
  const Dim total = has_rank(op, key, 3) ? scores.keys : Dim();
  op.set_shape(1, Dims{scores.batch, heads, total, size});
  op.set_shape(2, Dims{scores.batch, heads, total, value_size});
  op.set_multiply_adds(
      [&] { return scores.batch * heads * scores.queries * scores.keys * (size + value_size); });
}

void require_positions(const OpContext& op, const Dim& count, Blame cause, std::size_t table) {
  op.require({at_most(count, op.dim(table, 0))}, Cause::index, {cause, Blame::dim(table, 0)}, [&] {
    return fmt::format("needs {} positions for {}, but its cache is {}", count, op.show(cause.input),
                       op.show(table));
  });
}

/// The cosines, and the sines in the next slot.
void require_rotary_tables(const OpContext& op, std::size_t cosines) {
  require_together(op, cosines, cosines + 1);
  require_rank(op, cosines, 2);
  require_same_shape(op, cosines, 2);
}

/// GroupQueryAttention.
namespace grouped {

enum Input : std::uint8_t {
  query,
  key,
  value,
  past_key,
  past_value,
  lengths,
  total_length,
  cosines,
  sines,
  positions,
  attention_bias,
  head_sink,
};
constexpr std::size_t query_lengths = 16;

void require_rotation(const OpContext& op, const Dim& size, const Scores& scores) {
  require_rank(op, positions, 2);
  require_equal(op, {query, 0}, {positions, 0}, "batch size");
  op.require({at_most(scores.queries, op.dim(positions, 1))}, Cause::index,
             {Blame::dim(query, 1), Blame::dim(positions, 1)}, [&] {
               return fmt::format("has too few positions {} for {}", op.show(positions), op.show(query));
             });
  require_rotary_tables(op, cosines);
  if (op.flag("do_rotary") && !op.has_input(cosines))
    op.fail(Code::arity, {}, "has do_rotary, but lacks {}", describe_input(op, cosines));
  if (!op.has_input(cosines)) return;
  divide_evenly(op, {query, 2}, size, 16, "heads that it can rotate");
  const Dim width = op.dim(cosines, 1);
  divide_evenly(op, {cosines, 1}, width, 8, "blocks of 8");
  op.require({at_most(width * 2, size)}, Cause::fixed_axis, {Blame::dim(cosines, 1)}, [&] {
    return fmt::format("has heads of size {}, and its rotary cache {} is wider than half of that", size,
                       op.show(cosines));
  });
  require_positions(op, scores.keys, Blame::contents(total_length), cosines);
}

/// The cache either grows by the new keys, or is a buffer with room for all.
void require_lengths(const OpContext& op, const Scores& scores) {
  const Dim& total = scores.keys;
  const Dim added = op.dim(op.has_input(key) ? key : query, 1);
  const Dim past = op.has_input(past_key) ? op.dim(past_key, 2) : 0;
  const std::initializer_list<Blame> blames{Blame::contents(total_length), Blame::dim(query, 1)};
  const auto misfit = [&] {
    return fmt::format("is given a total length of {} for {} new keys, and {} in its cache", total, added,
                       past);
  };
  op.require({at_most(max(added, 1), total)}, Cause::equal_sizes, blames, misfit);
  if (op.has_input(past_key)) {
    op.require({same_size(total, past + added), at_most(total, past)}, Cause::equal_sizes, blames, misfit);
  } else {
    op.require({same_size(total, added)}, Cause::equal_sizes, blames, misfit);
  }
  op.require({same_size(scores.batch, 1), same_size(scores.queries, 1), same_size(scores.queries, total)},
             Cause::equal_sizes, {Blame::dim(query, 0), Blame::dim(query, 1)}, [&] {
               return fmt::format("takes several tokens after a cache only at a batch of 1, but is given {}",
                                  op.show(query));
             });
}

void attention(OpContext& op) {
  const std::int64_t heads = positive_attribute(op, "num_heads");
  const std::int64_t kv_heads = positive_attribute(op, "kv_num_heads");
  if (heads % kv_heads != 0)
    op.fail_attribute("kv_num_heads", "= {}, which does not divide num_heads = {}", kv_heads, heads);
  require_rank(op, query, 3);
  require_together(op, key, value);
  const bool is_packed = !op.has_input(key);
  const Dim size = share_of(op, query, is_packed ? (Dim(kv_heads) * 2) + heads : heads, "heads");
  divide_evenly(op, {query, 2}, size, 8, "heads whose size is a multiple of 8");
  require_rank(op, key, 3);
  require_size(op, {key, 2}, size * kv_heads, "kv_num_heads and the query's heads");
  require_equal(op, {query, 0}, {key, 0}, "batch size");
  // A layer that shares another's cache has no keys of its own.
  if (!op.has_input(past_key) || !op.dim(key, 1).is(0)) require_equal(op, {query, 1}, {key, 1}, "length");
  require_same_shape(op, key, 2);
  // A quantized cache may hold packed elements.
  const bool is_plain = op.integer("kv_cache_bit_width", 0) == 0;
  require_cache(op, past_key, kv_heads, is_plain ? size : Dim());

  require_single(op, total_length);
  require_rank_at_least(op, lengths, 1);
  const bool is_usual = !op.flag("sliding_window_cache") && !op.has_input(query_lengths);
  const Scores scores{op.dim(query, 0), heads, op.dim(query, 1), is_usual ? op.scalar(total_length) : Dim()};
  op.require({same_size(count_elements(op.shape(lengths)), scores.batch)}, Cause::equal_sizes,
             {Blame::shape(lengths), Blame::dim(query, 0)}, [&] {
               return fmt::format("needs a length for each row of {}, but is given {}", op.show(query),
                                  op.show(lengths));
             });
  if (!scores.keys.is_known()) note_unknown_limits(op);
  require_lengths(op, scores);
  require_rotation(op, size, scores);
  require_attention_bias(op, attention_bias, scores);
  require_shape(op, head_sink, Dims{heads}, "for its heads");

  op.set_shape(0, Dims{scores.batch, scores.queries, is_packed ? size * heads : op.dim(query, 2)});
  op.set_multiply_adds([&] {
    const Dim keys = scores.queries + (op.has_input(past_key) ? op.dim(past_key, 2) : 0);
    return scores.batch * heads * scores.queries * keys * size * 2;
  });
  for (const std::size_t slot : {key, value}) {
    const std::size_t past = slot + past_key - key;
    const Dim length = op.has_input(past) ? max(op.dim(past, 2), scores.keys) : scores.keys;
    op.set_shape(slot, Dims{scores.batch, kv_heads, length, is_plain ? size : op.dim(past, 3)});
    if (is_plain && !op.has_input(past)) op.output(slot).type.dtype = op.dtype(query);
  }
}

}  // namespace grouped

/// The tables cover half of a head, or of the part that is rotated.
void require_rotary_width(const OpContext& op, std::size_t cosines) {
  const std::int64_t heads = op.integer("num_heads", 0);
  const std::int64_t rotated = op.integer("rotary_embedding_dim", 0);
  if (rotated > 0 && heads == 0)
    op.fail_attribute("rotary_embedding_dim", "= {}, which needs num_heads", rotated);
  if (has_rank(op, 0, 3) && heads <= 0) {
    share_of(op, 0, op.dim(cosines, 1) * 2, "heads twice as wide as its cache");
    return;
  }
  const Dim size = has_rank(op, 0, 3) ? share_of(op, 0, heads, "heads") : op.dim(0, 3);
  op.require({at_most(rotated, size)}, Cause::too_short, {blame(op, {0, -1})},
             [&] { return fmt::format("rotates {} elements of heads of size {}", rotated, size); });
  if (rotated > 0) {
    require_size_among(op, {cosines, 1}, {floor_div(size, 2), rotated / 2},
                       "half of a head, or of what it rotates");
  } else {
    require_size(op, {cosines, 1}, floor_div(size, 2), "half of a head");
  }
}

void rotary_embedding(OpContext& op) {
  enum Input : std::uint8_t { input, positions, cosines };
  require_rotary_tables(op, cosines);
  op.set_shape(0, op.shape(input));
  if (op.flag("is_packed_batching")) return note_unknown_limits(op);
  require_rank_among(op, input, {3, 4});
  require_rotary_width(op, cosines);
  require_rank_among(op, positions, {0, 1, 2});
  const Dim length = op.dim(input, -2);
  if (has_rank(op, positions, 2)) {
    require_equal(op, {input, 0}, {positions, 0}, "batch size");
    require_equal(op, {input, -2}, {positions, 1}, "length");
    const std::optional<ValueRange> range = range_of(op.input(positions));
    if (range && range->is_reached && range->highest.is_known()) {
      require_positions(op, range->highest + 1, Blame::contents(positions), cosines);
    } else if (range) {
      op.remarks().requirements.push_back(
          {Cause::unknown_indices, {}, {Blame::contents(positions), Blame::dim(cosines, 0)}});
    }
  } else {
    require_single(op, positions);
  }
  // A single position is that of the first step.
  const bool has_offset = !has_rank(op, positions, 2) && op.scalar(positions).is_known();
  require_positions(op, length + (has_offset ? op.scalar(positions) : 0), blame(op, {input, -2}), cosines);
}

}  // namespace

std::span<const Binding> attention_rules() {
  static constexpr auto rules = std::to_array<Binding>({
      {"Attention", attention},
      {"GroupQueryAttention", grouped::attention},
      {"MultiHeadAttention", multi_head_attention},
      {"QAttention", quantized_attention},
      {"RotaryEmbedding", rotary_embedding},
  });
  return rules;
}

}  // namespace graphlens::onnx::contrib
