#include <algorithm>

#include "core/passes/op.h"
#include "frontends/onnx/passes/list.h"

namespace graphlens::onnx::passes {
namespace {

constexpr std::int64_t first_layernorm_opset = 17;

/// `(x - mean(x)) / sqrt(mean((x - mean(x))^2) + epsilon)`
struct Normalization {
  Op mean;
  Op square;
  Op variance;
  /// The Add, and the slot of its constant.
  Op shifted;
  std::size_t epsilon_slot = 0;
  std::vector<Op> parts;
};

/// Of `x - mean(x)`: the ReduceMean.
Op subtracted_mean(const Op& sub) {
  const Op mean = sub.producer(1);
  return sub.is("Sub") && mean.is("ReduceMean") && mean.input(0) == sub.input(0) ? mean : Op();
}

bool is_square(const Op& op) {
  return (op.is("Pow") && op.scalar(1) == 2.0) || (op.is("Mul") && op.input(0) == op.input(1));
}

std::optional<Normalization> match(const Op& result, const Op& centred, const Op& root) {
  const Op mean = subtracted_mean(centred);
  const Op shifted = root.producer(0);
  if (!mean || !root.is("Sqrt") || !shifted.is("Add")) return std::nullopt;
  const std::size_t slot = shifted.producer(0).is("ReduceMean") ? 0 : 1;
  const Op variance = shifted.producer(slot);
  const Op square = variance.producer(0);
  // Some exporters subtract the mean twice, once for each use.
  const Op centred_again = square.producer(0);
  if (!variance.is("ReduceMean") || !is_square(square) || subtracted_mean(centred_again).id() != mean.id())
    return std::nullopt;
  return Normalization{mean,    square,   variance,
                       shifted, 1 - slot, {mean, centred, square, variance, shifted, root, result}};
}

std::optional<Normalization> match(const Op& result) {
  if (result.is("Div")) return match(result, result.producer(0), result.producer(1));
  for (const std::size_t slot : {0UZ, 1UZ}) {
    const Op inverse = result.producer(slot);
    if (inverse.is("Reciprocal")) return match(result, result.producer(1 - slot), inverse.producer(0));
  }
  return std::nullopt;
}

/// How many axes it reduces, which must be the last ones.
std::size_t trailing_axes(const Op& mean, std::size_t rank) {
  const auto axes = mean.list("axes", 1);
  if (!axes || axes->empty()) throw NearMiss("the axes of a mean are not stated as constants");
  if (mean.integer("keepdims", 1) == 0) throw NearMiss("a mean does not keep its axes");
  std::vector<bool> is_reduced(rank);
  for (const std::int64_t axis : *axes) is_reduced[axis_in(axis, rank)] = true;
  if (!std::ranges::is_sorted(is_reduced)) throw NearMiss("it normalizes other axes than the last ones");
  return static_cast<std::size_t>(std::ranges::count(is_reduced, true));
}

Integers normalized_dims(const Normalization& found) {
  const Type& x = found.mean.input_type(0);
  if (!x.shape) throw NearMiss("the rank of '{}' is not known", found.mean.input_name(0));
  if (!is_float(x.dtype) || x.dtype == DType::float64)
    throw NearMiss("LayerNormalization would not compute in {}", x.dtype);
  const std::size_t count = trailing_axes(found.mean, x.shape->size());
  if (trailing_axes(found.variance, x.shape->size()) != count)
    throw NearMiss("the mean and the variance are over different axes");
  auto dims = numbers_of(std::span(*x.shape).last(count));
  if (!dims) throw NearMiss("the normalized sizes of {} are not fixed", x);
  if (std::ranges::contains(*dims, 0)) throw NearMiss("it normalizes no elements");
  return *std::move(dims);
}

/// If the only reader of `last` is `op` with a stored tensor of these dims: moves on to it, and gives that
/// tensor.
Name absorb(Op& last, std::string_view op, const Integers& dims) {
  const Op reader = last.only_reader();
  if (!reader.is(op)) return {};
  const std::size_t slot = reader.slot_beside(last.output());
  const Shape& shape = reader.input_type(slot).shape;
  if (!shape || numbers_of(*shape) != dims) return {};
  last = reader;
  return reader.input_name(slot);
}

void make_layernorm(const Op& result) {
  std::optional<Normalization> found = match(result);
  if (!found) return;
  if (result.opset() < first_layernorm_opset) {
    throw NearMiss("LayerNormalization needs opset {}, and the model has {}: run convert-opset first",
                   first_layernorm_opset, result.opset());
  }
  const Integers dims = normalized_dims(*found);
  const Type& x = found->mean.input_type(0);
  const auto epsilon = found->shifted.scalar(found->epsilon_slot);
  if (!epsilon || !broadcasts_into(found->shifted.constant(found->epsilon_slot)->dims, x.shape)) {
    throw NearMiss("what is added to the variance is not one constant");
  }

  if (found->square.is("Pow") && !broadcasts_into(found->square.constant(1)->dims, x.shape))
    throw NearMiss("its exponent raises the rank of the result");

  Op last = result;
  Name scale = absorb(last, "Mul", dims);
  if (!scale.empty()) found->parts.push_back(last);
  const Name bias = absorb(last, "Add", dims);
  if (scale.empty()) scale = last.add_constant("scale", Array::filled(x.dtype, dims, 1));

  NodeDraft& fused =
      result.rewriter().replace(last.id(), "LayerNormalization", {found->mean.input_name(0), scale});
  if (!bias.empty()) fused.inputs.push_back(bias);
  fused.set_integer("axis", -std::ssize(dims)).set_real("epsilon", static_cast<float>(*epsilon));
  for (const Op& part : found->parts) {
    if (part.id() != last.id()) fused.from(part.node());
  }
}

}  // namespace

Pass fuse_layernorm_pass() {
  return {.name = "fuse-layernorm",
          .summary = "Make a LayerNormalization of the ops that spell one out",
          .run = [](Rewriter& rewriter, const PassOptions&) {
            for_each_op(rewriter, {"Div", "Mul"}, make_layernorm);
          }};
}

}  // namespace graphlens::onnx::passes
