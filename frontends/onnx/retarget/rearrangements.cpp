#include <algorithm>
#include <cmath>
#include <numbers>

#include "frontends/onnx/passes/expansions/builder.h"
#include "frontends/onnx/passes/expansions/expansions.h"
#include "frontends/onnx/retarget/equivalents.h"

namespace graphlens::onnx::passes {
namespace {

/// A constant is multiplied now, unless that takes an element out of the normal numbers.
Name times_factor(Builder& make, const Op& node, std::size_t slot, double factor) {
  const Name value = node.input_name(slot);
  if (factor == 1 || value.empty()) return value;
  if (node.constant(slot) == nullptr) return make("Mul", {value, make.number(value, factor)});
  Array product = node.read(slot, "weight");
  for (std::size_t at = 0; at < product.size(); ++at) {
    const double exact = product.real(at) * factor;
    product.set_real(at, exact);
    if (std::isfinite(exact) && !std::isfinite(product.real(at)))
      throw NearMiss("its factor makes a weight overflow");
  }
  return make.constant(product);
}

void fold_gemm_factors(const Op& node) {
  const double alpha = node.real("alpha", 1);
  const double beta = node.real("beta", 1);
  const DType dtype = dtype_of(node, 0);
  // Narrower floats would lose small weights; the factors are applied after a MatMul there.
  if ((alpha == 1 && beta == 1) || (dtype != DType::float32 && dtype != DType::float64)) return;
  Builder make(node);
  std::vector<Name> inputs(std::from_range, node.inputs());
  const std::size_t scaled = node.constant(1) != nullptr ? 1 : 0;
  inputs[scaled] = times_factor(make, node, scaled, alpha);
  if (node.has_input(2))
    inputs[2] = beta == 0 ? make.constant(Array(dtype, {1})) : times_factor(make, node, 2, beta);
  make.finish(make.again(inputs).erase("alpha").erase("beta").output());
}

void put_time_first(const Op& node) {
  if (node.integer("layout", 0) == 0) return;
  Builder make(node);
  std::vector<Name> inputs(std::from_range, node.inputs());
  for (const std::size_t slot : {0UZ, 5UZ, 6UZ}) {
    if (node.has_input(slot)) inputs[slot] = make.transpose(inputs[slot], {1, 0, 2});
  }
  std::vector<Name> results = make.again(inputs).erase("layout").outputs;
  for (std::size_t slot = 0; slot < results.size(); ++slot) {
    if (!results[slot].empty())
      results[slot] = make.transpose(results[slot], slot == 0 ? Integers{2, 0, 1, 3} : Integers{1, 0, 2});
  }
  make.finish(results);
}

void run_forwards(const Op& node) {
  if (node.text("direction", "forward") != "reverse" || node.has_input(4)) return;
  Builder make(node);
  const std::int64_t time = node.integer("layout", 0);
  std::vector<Name> inputs(std::from_range, node.inputs());
  inputs[0] = make.reverse(inputs[0], time);
  std::vector<Name> results = make.again(inputs).set_string("direction", "forward").outputs;
  if (!results[0].empty()) results[0] = make.reverse(results[0], time);
  make.finish(results);
}

/// Before opset 13, Softmax and its kin work on all axes from `axis` on, as one.
void work_on_last_axis(const Op& node) {
  const std::size_t rank = rank_of(node, 0);
  const std::size_t axis = axis_in(node.integer("axis", node.opset() < 13 ? 1 : -1), rank);
  if (axis + 1 == rank) return;
  Builder make(node);
  const Name x = node.input_name(0);
  if (node.opset() < 13) {
    const Name rows = make.add("Flatten", {x}).set_integer("axis", static_cast<std::int64_t>(axis)).output();
    make.finish(make("Reshape", {make.again({rows}).set_integer("axis", 1).output(), make("Shape", {x})}));
    return;
  }
  Integers perm = axes_between(0, rank);
  std::swap(perm[axis], perm.back());
  const Name result =
      make.again({make.transpose(x, perm)}).set_integer("axis", std::ssize(perm) - 1).output();
  make.finish(make.transpose(result, perm));
}

void flatten_by_reshape(const Op& node) {
  const auto rank = static_cast<std::int64_t>(rank_of(node, 0));
  const std::int64_t axis = node.integer("axis", 1) + (node.integer("axis", 1) < 0 ? rank : 0);
  Builder make(node);
  std::vector sizes{make.list({1}), make.list({1})};
  for (std::int64_t each = 0; each < rank; ++each) {
    Name& side = sizes[each < axis ? 0 : 1];
    side = make.arithmetic("Mul", side, make.size(0, each));
  }
  if (axis == 1) sizes.front() = make.list({0});
  NodeDraft& reshape = make.add("Reshape", {node.input_name(0), make.concat(sizes, 0)});
  if (axis != 1 && node.opset() >= 14) reshape.set_integer("allowzero", 1);
  make.finish(reshape.output());
}

void multiply_matrices(const Op& node) {
  const std::size_t left = rank_of(node, 0);
  const std::size_t right = rank_of(node, 1);
  if (left > 1 && right > 1) return;
  Builder make(node);
  const Name a = make.unsqueeze(node.input_name(0), left == 1 ? Integers{0} : Integers());
  const Name b = make.unsqueeze(node.input_name(1), right == 1 ? Integers{1} : Integers());
  const std::size_t rank = std::max({left, right, 2UZ});
  make.finish(make.squeeze(make("MatMul", {a, b}),
                           axes_between(left == 1 ? rank - 2 : rank - 1, right == 1 ? rank : rank - 1)));
}

void crop_by_slicing(const Op& node) {
  Integers pads = node.list("pads", 1).value_or(Integers());
  if (pads.empty() || std::ranges::min(pads) >= 0 || node.has_input(3) || node.opset() < 11 ||
      node.text("mode", "constant") != "constant")
    return;
  Builder make(node);
  const Integers stated = pads;
  for (std::int64_t& amount : pads) amount = std::max<std::int64_t>(amount, 0);
  std::vector<Name> inputs(std::from_range, node.inputs());
  inputs[1] = make.list(pads);
  Name x = std::ranges::max(pads) > 0 ? make.again(inputs).output() : inputs[0];
  const std::size_t rank = pads.size() / 2;
  for (std::size_t axis = 0; axis < rank; ++axis) {
    const std::int64_t end = stated[rank + axis] < 0 ? stated[rank + axis] : Builder::to_the_end;
    if (stated[axis] < 0 || end < 0)
      x = make.slice(x, static_cast<std::int64_t>(axis), pads[axis] - stated[axis], end);
  }
  make.finish(x);
}

void give_one_rank(const Op& node) {
  const Shape& result = node.output_type().shape;
  if (!result) return;
  Builder make(node);
  std::vector<Name> inputs(std::from_range, node.inputs());
  for (std::size_t slot = 0; slot < inputs.size(); ++slot)
    inputs[slot] = make.unsqueeze(inputs[slot], axes_between(0, result->size() - rank_of(node, slot)));
  if (!std::ranges::equal(inputs, node.inputs())) make.finish(make.again(inputs).output());
}

void broadcast_beforehand(const Op& node) {
  const Shape& result = node.output_type().shape;
  const auto is_whole = [&](std::size_t slot) { return provably_same(node.input_type(slot).shape, result); };
  std::vector<Name> inputs(std::from_range, node.inputs());
  Builder make(node);
  // A value of the result's shape.
  Name whole;
  for (std::size_t slot = 0; slot < inputs.size(); ++slot) whole = is_whole(slot) ? inputs[slot] : whole;
  const bool has_whole = !whole.empty();
  if (!has_whole) {
    whole = inputs.back();
    for (const Name other : std::span(inputs).first(inputs.size() - 1))
      whole = make("Expand", {whole, make("Shape", {other})});
  }
  const auto sizes = result ? numbers_of(*result) : std::nullopt;
  const Name target = sizes ? make.list(*sizes) : make("Shape", {whole});
  for (std::size_t slot = 0; slot < inputs.size(); ++slot) {
    if (!is_whole(slot)) inputs[slot] = make("Expand", {inputs[slot], target});
  }
  if (!has_whole && !sizes) inputs.back() = whole;
  if (!std::ranges::equal(inputs, node.inputs())) make.finish(make.again(inputs).output());
}

void count_indices_from_start(const Op& node) {
  if (node.constant(1) == nullptr) return;
  Array indices = node.read(1, "indices");
  const Integers old = indices.integers();
  if (std::ranges::none_of(old, [](std::int64_t index) { return index < 0; })) return;
  Builder make(node);
  const Name size = make.size(0, node.integer("axis", 0));
  std::vector<Name> inputs(std::from_range, node.inputs());
  if (const Integers* known = make.numbers(size)) {
    for (std::size_t at = 0; at < old.size(); ++at)
      indices.set_integer(at, old[at] + (old[at] < 0 ? known->front() : 0));
    inputs[1] = make.constant(indices);
  } else {
    for (std::size_t at = 0; at < old.size(); ++at) indices.set_integer(at, old[at] < 0 ? 1 : 0);
    const Name shifts =
        make("Mul", {make.constant(indices), make.cast(make.squeeze(size, {0}), indices.dtype())});
    inputs[1] = make("Add", {inputs[1], shifts});
  }
  make.finish(make.again(inputs).output());
}

void reduce_negated(const Op& node) {
  if (!is_float(dtype_of(node, 0))) return;
  Builder make(node);
  std::vector<Name> inputs(std::from_range, node.inputs());
  inputs[0] = make("Neg", {inputs[0]});
  make.finish(
      make("Neg", {make.again(inputs).set_op(node.is("ReduceMax") ? "ReduceMin" : "ReduceMax").output()}));
}

/// log(x) is k log(2) + log(x / 2^k). A kernel that only comes close is then still right at each power of 2.
void split_off_power_of_two(const Op& node) {
  // Few enough bits for its product with k to be exact.
  constexpr double head_of_ln2 = 355.0 / 512;
  constexpr double largest_power = 32;
  const DType dtype = dtype_of(node, 0);
  if (dtype != DType::float32 && dtype != DType::float64) return;
  Builder make(node);
  const auto with = [&](std::string_view op, Name value, double number) {
    return make(op, {value, make.number(dtype, number)});
  };
  const Name x = node.input_name(0);
  // Pow gets k + largest_power, since not every kernel takes exponents of both signs.
  const Name estimate = with("Add", with("Mul", make("Log", {x}), std::numbers::log2e), largest_power + 0.5);
  const Name shifted = make("Relu", {with("Min", make("Floor", {estimate}), 2 * largest_power)});
  const Name power = with("Mul", make("Pow", {make.number(dtype, 2), shifted}), std::exp2(-largest_power));
  const Name k = with("Sub", shifted, largest_power);
  const Name rest = make("Log", {make("Div", {x, power})});
  const Name tail = make("Add", {rest, with("Mul", k, std::numbers::ln2 - head_of_ln2)});
  make.finish(make("Add", {tail, with("Mul", k, head_of_ln2)}));
}

}  // namespace

std::vector<Equivalent> rearrangements() {
  const std::vector<std::string_view> broadcasting{
      "Add",        "And",         "BitShift", "BitwiseAnd", "BitwiseOr",
      "BitwiseXor", "Div",         "Equal",    "Greater",    "GreaterOrEqual",
      "Less",       "LessOrEqual", "Max",      "Mean",       "Min",
      "Mod",        "Mul",         "Or",       "PRelu",      "Pow",
      "Sub",        "Sum",         "Where",    "Xor"};
  return {{"Take its range with a Slice", {"Shape"}, expand_partial_shape},
          {"Fold its factors into its inputs", {"Gemm"}, fold_gemm_factors},
          {"Put time first", {"GRU", "LSTM", "RNN"}, put_time_first},
          {"Run it forwards on the reversed sequence", {"GRU", "LSTM", "RNN"}, run_forwards},
          {"Make it work on the last axis", {"Hardmax", "LogSoftmax", "Softmax"}, work_on_last_axis},
          {"Make its vectors matrices", {"MatMul"}, multiply_matrices},
          {"Crop with a Slice", {"Pad"}, crop_by_slicing},
          {"Write it as a Reshape", {"Flatten"}, flatten_by_reshape},
          {"Count its indices from the start",
           {"Gather", "GatherElements", "ScatterElements"},
           count_indices_from_start},
          {"Negate around the opposite reduction", {"ReduceMax", "ReduceMin"}, reduce_negated},
          {"Split a power of 2 off its input", {"Log"}, split_off_power_of_two},
          {"Give its inputs one rank", broadcasting, give_one_rank},
          {"Broadcast its inputs with Expand", broadcasting, broadcast_beforehand}};
}

}  // namespace graphlens::onnx::passes
