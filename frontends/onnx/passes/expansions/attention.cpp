// The bodies that libonnx has for these two do not serve: Attention's predates the sliding window, the offset
// of a padded cache and the zeros of a row that is all masked, and RotaryEmbedding's makes empty tensors,
// which many runtimes refuse.

#include <cmath>
#include <limits>

#include "frontends/onnx/dtypes.h"
#include "frontends/onnx/passes/expansions/builder.h"
#include "frontends/onnx/passes/expansions/expansions.h"

namespace graphlens::onnx::passes {
namespace {

/// [batch, sequence, heads * size] as [batch, sequence, heads, size].
Name split_heads(Builder& make, const Op& node, std::size_t slot, std::int64_t heads) {
  const Dim size = exact_div(dim_of(node, slot, 2), heads);
  return make.reshape(node.input_name(slot), {0, 0, heads, size.is_number() ? size.number() : -1});
}

/// The other way round, to the shape of the node's first output.
Name join_heads(Builder& make, const Op& node, Name x) {
  const Shape& shape = node.output_type().shape;
  return make.reshape(x, {0, 0, shape && shape->back().is_number() ? shape->back().number() : -1});
}

class AttentionExpander {
 public:
  explicit AttentionExpander(const Op& node)
      : node_(node), make_(node), dtype_(dtype_of(node, query)), is_packed_(rank_of(node, query) == 3) {}

  void run() {
    const Name queries = with_heads_first(query);
    const Name keys = with_past(key, past_key);
    const Name values = with_past(value, past_value);

    // Each side gets the root of the scale, so that the product does not overflow in 16 bits.
    const Name root = root_of_scale();
    const Name scaled = make_("Mul", {queries, root});
    const Name turned = make_.transpose(for_each_query_head(keys), {0, 1, 3, 2});
    std::vector stages{make_("MatMul", {scaled, make_("Mul", {turned, root})})};
    stages.push_back(capped(stages.back()));
    const Name bias = bias_of_masks();
    stages.push_back(bias.empty() ? stages.back() : make_("Add", {stages.back(), bias}));
    stages.push_back(weights_of(stages.back(), bias));

    const Name weights = make_.cast(stages.back(), dtype_of(node_, value));
    Name result = make_.cast(make_("MatMul", {weights, for_each_query_head(values)}), dtype_);
    if (is_packed_) result = join_heads(make_, node_, make_.transpose(result, {0, 2, 1, 3}));
    const std::size_t shown = axis_in(node_.integer("qk_matmul_output_mode", 0), stages.size());
    make_.finish({result, keys, values, stages[shown]});
  }

 private:
  enum Input : std::uint8_t { query, key, value, mask, past_key, past_value, lengths };
  static constexpr double minus_infinity = -std::numeric_limits<double>::infinity();

  [[nodiscard]] std::int64_t stated_heads(Input input) const {
    return node_.integer(input == query ? "q_num_heads" : "kv_num_heads", 1);
  }

  Name heads(Input input) { return is_packed_ ? make_.list({stated_heads(input)}) : make_.size(input, 1); }

  Name with_heads_first(Input input) {
    if (!is_packed_) return node_.input_name(input);
    return make_.transpose(split_heads(make_, node_, input, stated_heads(input)), {0, 2, 1, 3});
  }

  Name with_past(Input input, Input past) {
    const Name present = with_heads_first(input);
    return node_.has_input(past) ? make_.concat({node_.input_name(past), present}, 2) : present;
  }

  Name root_of_scale() {
    if (node_.attribute("scale") != nullptr) {
      if (node_.real("scale", 1) < 0) throw NearMiss("its scale is negative");
      return make_.number(dtype_, std::sqrt(node_.real("scale", 1)));
    }
    Name size = make_.size(query, -1);
    if (is_packed_) size = make_.arithmetic("Div", size, heads(query));
    if (const Integers* known = make_.numbers(size))
      return make_.number(dtype_, std::pow(static_cast<double>(known->front()), -0.25));
    const Name real = make_.cast(size, DType::float32);
    return make_.cast(make_("Pow", {real, make_.number(real, -0.25)}), dtype_);
  }

  /// Repeats each head of the keys or the values for its group of query heads.
  Name for_each_query_head(Name x) {
    if (!is_packed_ && provably_equal(dim_of(node_, query, 1), dim_of(node_, key, 1))) return x;
    const Name count = heads(query);
    const Name group = make_.arithmetic("Div", count, heads(key));
    const Integers* known = make_.numbers(group);
    if (known != nullptr && known->front() <= 1) return x;
    const Name positions = make_.count_to(count);
    if (known == nullptr || make_.numbers(positions) == nullptr)
      return make_.gather(x, make_("Div", {positions, group}), 1);
    Integers sources = *make_.numbers(positions);
    for (std::int64_t& source : sources) source /= known->front();
    return make_.gather(x, make_.list(sources), 1);
  }

  Name capped(Name scores) {
    if (node_.real("softcap", 0) <= 0) return scores;
    const Name cap = make_.number(dtype_, node_.real("softcap", 0));
    return make_("Mul", {make_("Tanh", {make_("Div", {scores, cap})}), cap});
  }

  Name key_count() {
    const Name own = make_.size(key, -2);
    return node_.has_input(past_key) ? make_.arithmetic("Add", make_.size(past_key, 2), own) : own;
  }

  Name stated_bias() {
    if (!node_.has_input(mask)) return {};
    const Name hidden = make_.number(dtype_, minus_infinity);
    const Name bias = dtype_of(node_, mask) == DType::boolean
                          ? make_("Where", {node_.input_name(mask), make_.number(dtype_, 0), hidden})
                          : make_.cast(node_.input_name(mask), dtype_);
    // From opset 24, keys past the end of the mask are hidden.
    const Dim keys = dim_of(node_, key, -2) + (node_.has_input(past_key) ? dim_of(node_, past_key, 2) : 0);
    if (node_.rewriter().opset_version(node_.id()) < 24 || provably_equal(dim_of(node_, mask, -1), keys))
      return bias;
    const Name missing = make_.arithmetic("Sub", key_count(), make_.size(mask, -1));
    const Name pads = make_.concat({make_.list(Integers((2 * rank_of(node_, mask)) - 1)), missing}, 0);
    return make_("Pad", {bias, pads, hidden});
  }

  [[nodiscard]] bool has_window() const {
    return node_.integer("left_window_size", -1) >= 0 || node_.integer("right_window_size", -1) >= 0;
  }

  /// For each reason to hide a key from a query by their positions, where it holds.
  std::vector<Name> hidden_positions() {
    const bool is_causal = node_.integer("is_causal", 0) != 0;
    if (!is_causal && !has_window() && !node_.has_input(lengths)) return {};
    const Name columns = make_.count_to(key_count());
    Name rows = make_.unsqueeze(make_.positions(query, -2), {1});
    std::vector<Name> hidden;
    if (node_.has_input(past_key)) rows = make_("Add", {rows, make_.size(past_key, 2)});
    if (node_.has_input(lengths)) {
      const Name ends = make_.unsqueeze(node_.input_name(lengths), {1, 2, 3});
      hidden.push_back(make_("Not", {make_("Less", {columns, ends})}));
      if (!node_.has_input(past_key))
        rows = make_("Add", {rows, make_("Sub", {ends, make_.size(query, -2)})});
    }
    if (is_causal) hidden.push_back(make_("Greater", {columns, rows}));
    if (const std::int64_t left = node_.integer("left_window_size", -1); left >= 0)
      hidden.push_back(make_("Greater", {make_("Sub", {rows, columns}), make_.list({left})}));
    if (const std::int64_t right = node_.integer("right_window_size", -1); right >= 0)
      hidden.push_back(make_("Greater", {make_("Sub", {columns, rows}), make_.list({right})}));
    return hidden;
  }

  /// Empty if nothing is added to the scores.
  Name bias_of_masks() {
    const Name stated = stated_bias();
    const std::vector<Name> hidden = hidden_positions();
    if (hidden.empty()) return stated;
    const Name bias = make_(
        "Where", {make_.chain("Or", hidden), make_.number(dtype_, minus_infinity), make_.number(dtype_, 0)});
    return stated.empty() ? bias : make_("Add", {stated, bias});
  }

  Name weights_of(Name scores, Name bias) {
    const DType precision = dtype_from_code(node_.integer("softmax_precision", code_of(dtype_)));
    const Name shares = make_.add("Softmax", {make_.cast(scores, precision)}).set_integer("axis", 3).output();
    const Name weights = make_.cast(shares, dtype_);
    if (!node_.has_input(mask) && !node_.has_input(lengths) && !has_window()) return weights;
    // A query that may see no key gets zeros, where Softmax gives NaN.
    const Name highest = make_.reduce("ReduceMax", bias, {-1});
    const Name is_blind = make_("Equal", {highest, make_.number(dtype_, minus_infinity)});
    return make_("Where", {is_blind, make_.number(dtype_, 0), weights});
  }

  Op node_;
  Builder make_;
  DType dtype_;
  /// Whether the heads lie side by side in the last axis.
  bool is_packed_;
};

}  // namespace

void expand_attention(const Op& node) { AttentionExpander(node).run(); }

void expand_rotary_embedding(const Op& node) {
  Builder make(node);
  const bool is_packed = rank_of(node, 0) == 3;
  const std::int64_t heads = is_packed ? node.integer("num_heads", 1) : 1;
  const Name x = is_packed ? split_heads(make, node, 0, heads) : node.input_name(0);
  const Dim head_size = exact_div(dim_of(node, 0, -1), heads);
  const std::int64_t stated = node.integer("rotary_embedding_dim", 0);
  std::int64_t half = stated / 2;
  if (stated == 0) half = head_size.is_number() ? head_size.number() / 2 : size_of(node, 1, -1);

  const auto table = [&](std::size_t slot) {
    Name rows = node.input_name(slot);
    if (node.has_input(3)) rows = make.gather(rows, node.input_name(3), 0);
    if (!dim_of(node, slot, -1).is(half)) rows = make.slice(rows, 2, 0, half);
    return make.unsqueeze(rows, {is_packed ? 2 : 1});
  };
  const Name cos = table(1);
  const Name sin = table(2);
  const bool is_interleaved = node.integer("interleaved", 0) != 0;
  const Name real = is_interleaved ? make.slice(x, 3, 0, 2 * half, 2) : make.slice(x, 3, 0, half);
  const Name imaginary = is_interleaved ? make.slice(x, 3, 1, 2 * half, 2) : make.slice(x, 3, half, 2 * half);
  const Name first = make("Sub", {make("Mul", {real, cos}), make("Mul", {imaginary, sin})});
  const Name second = make("Add", {make("Mul", {real, sin}), make("Mul", {imaginary, cos})});
  Name turned = make.concat({first, second}, 3);
  if (is_interleaved) {
    Integers order;
    for (std::int64_t pair = 0; pair < half; ++pair) order.append_range(Integers{pair, half + pair});
    turned = make.gather(turned, make.list(order), 3);
  }
  if (stated != 0 && !head_size.is(2 * half))
    turned = make.concat({turned, make.slice(x, 3, 2 * half, Builder::to_the_end)}, 3);
  make.finish(is_packed ? join_heads(make, node, turned) : turned);
}

}  // namespace graphlens::onnx::passes
