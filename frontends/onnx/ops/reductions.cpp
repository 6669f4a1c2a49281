#include <algorithm>
#include <array>
#include <numeric>
#include <utility>

#include "frontends/onnx/ops/contents.h"
#include "frontends/onnx/ops/rules.h"
#include "frontends/onnx/ops/scalar_ops.h"
#include "frontends/onnx/ops/shapes.h"

namespace graphlens::onnx {
namespace {

Dims reduced(const Dims& dims, const std::vector<bool>& is_reduced, bool keeps_axes) {
  Dims result;
  for (std::size_t axis = 0; axis < dims.size(); ++axis) {
    if (keeps_axes || !is_reduced[axis]) result.push_back(is_reduced[axis] ? Dim(1) : dims[axis]);
  }
  return result;
}

/// Where all of a small tensor is reduced to one element, as when a shape's product is taken.
void reduce_contents(OpContext& op, const Dims& result) {
  const auto& elements = op.input(0).elements;
  if (!elements || elements->empty() || !product(result).is(1)) return;
  const std::string_view name = op.schema().name;
  Dim (*combine)(const Dim&, const Dim&) = nullptr;
  if (name == "ReduceProd") combine = operator*;
  if (name == "ReduceSum") combine = operator+;
  if (name == "ReduceMax") combine = max;
  if (name == "ReduceMin") combine = min;
  if (combine != nullptr)
    op.output().elements = Dims{fit_to(
        std::accumulate(elements->begin() + 1, elements->end(), elements->front(), combine), op.dtype(0))};
}

void reduce(OpContext& op) {
  require_rank(op, 1, 1);
  const Shape& dims = op.shape(0);
  const bool keeps_axes = op.integer("keepdims", 1) == 1;
  const auto [is_given, axes] = list_argument(op, "axes", 1);
  if (is_given && !axes) {
    if (dims && keeps_axes) op.set_shape(0, Dims(dims->size()));
    return;
  }
  const bool lists_none = !axes || axes->empty();
  const bool reduces_all = lists_none && op.integer("noop_with_empty_axes", 0) == 0;
  if (reduces_all && !keeps_axes) op.set_shape(0, Dims());
  // Runtimes let any axis be named for a scalar.
  if (!dims || (dims->empty() && !lists_none)) return;
  const Dims result = reduced(*dims,
                              lists_none ? std::vector(dims->size(), reduces_all)
                                         : axis_flags(op, axes.value_or(Numbers()), dims->size(), 1, true),
                              keeps_axes);
  op.set_shape(0, result);
  reduce_contents(op, result);
}

void arg_extreme(OpContext& op) {
  const Shape& dims = op.shape(0);
  if (!dims) return;
  std::vector<bool> is_reduced(dims->size());
  is_reduced[normalize_axis(op, op.integer("axis", 0), dims->size())] = true;
  op.set_shape(0, reduced(*dims, is_reduced, op.integer("keepdims", 1) == 1));
}

void top_k(OpContext& op) {
  require_rank(op, 1, 1);
  require_single(op, 1);
  Shape dims = op.shape(0);
  if (!dims) return;
  const std::size_t axis = normalize_axis(op, op.integer("axis", -1), dims->size());
  const Dim count = op.has_input(1) ? op.scalar(1) : Dim(op.integer("k", 0));
  const Dim& size = (*dims)[axis];
  if (count.is_number() && (count.number() < 0 || (size.is_number() && count.number() > size.number()))) {
    op.fail(Code::shape_mismatch, {Blame::dim(0, axis), Blame::contents(1)},
            "takes the top {} along axis {} of {}", count, axis, op.show(0));
  }
  (*dims)[axis] = count;
  op.set_shape(0, dims);
  op.set_shape(1, std::move(dims));
}

void cumulative(OpContext& op) {
  require_single(op, 1);
  const Shape& dims = op.shape(0);
  if (const Dim axis = op.scalar(1); dims && axis.is_number())
    normalize_axis(op, axis.number(), dims->size(), "axis", 1);
  op.set_shape(0, dims);
}

void along_axis(OpContext& op) {
  const Shape& dims = op.shape(0);
  const std::int64_t axis =
      op.integer("axis", op.version() < 13 && op.schema().name != "LpNormalization" ? 1 : -1);
  // Early opsets flatten at the axis, which may then equal the rank.
  if (dims && (op.version() >= 11 || axis != std::ssize(*dims))) normalize_axis(op, axis, dims->size());
  op.set_shape(0, dims);
}

void cross_entropy(OpContext& op) {
  constexpr std::size_t labels = 1;
  constexpr std::size_t class_weights = 2;
  require_one_of(op, "reduction", {"none", "sum", "mean"});
  require_rank_at_least(op, 0, 2);
  require_rank(op, class_weights, 1);
  require_equal(op, {0, 1}, {class_weights, 0}, "the number of classes");
  if (const Shape& scores = op.shape(0)) {
    require_rank(op, labels, scores->size() - 1);
    for (std::int64_t axis = 0; axis + 1 < std::ssize(*scores); ++axis)
      require_equal(op, {0, axis == 0 ? 0 : axis + 1}, {labels, axis}, "all axes but that of the classes");
  }
  op.set_shape(0, op.string("reduction", "mean") == "none" ? op.shape(labels) : Dims());
  op.set_shape(1, op.shape(0));
}

constexpr auto reduction_table = std::to_array<Rule>({
    {"ArgMax ArgMin", arg_extreme},
    {"CumProd CumSum", cumulative},
    {"Hardmax LogSoftmax LpNormalization Softmax", along_axis},
    {"ReduceL1 ReduceL2 ReduceLogSum ReduceLogSumExp ReduceMax ReduceMean ReduceMin ReduceProd ReduceSum "
     "ReduceSumSquare",
     reduce},
    {"SoftmaxCrossEntropyLoss", cross_entropy},
    {"TopK", top_k},
});

}  // namespace

std::span<const Rule> reduction_rules() { return reduction_table; }

}  // namespace graphlens::onnx
