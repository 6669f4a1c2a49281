#include <algorithm>
#include <array>
#include <utility>

#include "frontends/tensorflow/ops/rules.h"

namespace graphlens::tensorflow {
namespace {

void set_reshaped(OpContext& op, Shape shape) {
  op.set_shape(0, std::move(shape));
  copy_contents(op.input(0), op.output());
}

void infer_reshape(OpContext& op) {
  if (op.shape(1) && op.shape(1)->size() > 1) require_rank(op, 1, 1);
  const Shape written = shape_from_contents(op, 1);
  if (!written) return;
  const bool has_negative =
      std::ranges::any_of(*written, [](const Dim& dim) { return provably_less(dim, -1); });
  if (has_negative || std::ranges::count(*written, Dim(-1)) > 1) {
    op.fail(Code::invalid_shape, {Blame::contents(1)}, "has the target shape {}, {}", to_string(*written),
            has_negative ? "which has a negative size" : "in which more than one size is -1");
  }

  Dims target = *written;
  std::ranges::replace(target, Dim(-1), Dim());
  Dim known = 1;
  for (const Dim& dim : target) known = known * (dim.is_known() ? dim : Dim(1));
  const auto open = std::ranges::count(target, Dim());
  const Dim count = op.shape(0) ? product(*op.shape(0)) : Dim();
  const bool leaves_rest = count.is_number() && known.is_number() && conflict(floor_mod(count, known), 0);
  if (open == 0 || known.is(0) ? conflict(count, known) : leaves_rest) {
    op.fail(Code::shape_mismatch, {Blame::contents(1), Blame::shape(0)},
            "cannot reshape {} to {}: {} elements {} {}", op.show(0), to_string(*written), count,
            open == 0 ? "cannot become" : "are no multiple of", known);
  }
  if (open == 1 && !known.is(0)) std::ranges::replace(target, Dim(), floor_div(count, known));
  set_reshaped(op, std::move(target));
}

void infer_squeeze(OpContext& op) {
  const Shape& dims = op.shape(0);
  if (!dims) return;
  const Numbers axes = op.integers("squeeze_dims").value_or(Numbers());
  std::vector<bool> is_listed(dims->size());
  for (const std::int64_t axis : axes)
    is_listed[normalize_axis(op, axis, dims->size(), "squeeze_dims")] = true;

  Dims kept;
  for (std::size_t axis = 0; axis < dims->size(); ++axis) {
    const Dim& dim = (*dims)[axis];
    if (is_listed[axis] && conflict(dim, 1))
      op.fail(Code::shape_mismatch, {Blame::dim(0, axis)}, "squeezes axis {} of {}, whose size is {}, not 1",
              axis, op.show(0), dim);
    if (axes.empty() && !dim.is_number()) return;
    if (axes.empty() ? !dim.is(1) : !is_listed[axis]) kept.push_back(dim);
  }
  set_reshaped(op, std::move(kept));
}

void infer_expand_dims(OpContext& op) {
  Shape dims = op.shape(0);
  if (!dims) return;
  const auto axis = axis_in(op, 1, dims->size() + 1);
  if (axis) dims->insert(dims->begin() + static_cast<std::ptrdiff_t>(*axis), 1);
  set_reshaped(op, axis ? std::move(dims) : Dims(dims->size() + 1));
}

void infer_transpose(OpContext& op) {
  require_rank(op, 1, 1);
  const Shape& dims = op.shape(0);
  const Shape order = shape_from_contents(op, 1);
  if (!dims && !order) return;
  const std::size_t rank = dims ? dims->size() : order->size();
  // TensorFlow takes a scalar whatever the order.
  if (rank == 0) {
    infer_like_first(op);
    return;
  }
  require_size(op, {1, 0}, static_cast<std::int64_t>(rank), "the rank of its input");
  const auto numbers = op.numbers(1);
  op.set_shape(0, Dims(rank));
  if (!numbers) return;

  axis_flags(op, *numbers, rank, 1);
  Dims result;
  for (const std::int64_t axis : *numbers) result.push_back(op.dim(0, axis));
  op.set_shape(0, std::move(result));
  move_contents(op.input(0), op.output(), [&](const Numbers& index) {
    Numbers source(rank);
    for (std::size_t axis = 0; axis < rank; ++axis)
      source[normalize_axis(op, (*numbers)[axis], rank)] = index[axis];
    return source;
  });
}

void infer_reverse(OpContext& op) {
  infer_like_first(op);
  const auto axes = op.numbers(1);
  if (!axes || !op.shape(0)) return;
  const std::vector<bool> is_reversed = axis_flags(op, *axes, op.shape(0)->size(), 1);
  move_contents(op.input(0), op.output(), [&](Numbers index) {
    for (std::size_t axis = 0; axis < index.size(); ++axis) {
      if (is_reversed[axis]) index[axis] = (*op.shape(0))[axis].number() - 1 - index[axis];
    }
    return index;
  });
}

void infer_tile(OpContext& op) {
  Shape dims = sizes_in(op, 1);
  if (!dims && op.shape(0)) dims.emplace(op.shape(0)->size());
  if (!dims) return;
  const Dims from = dims_at_rank(op, 0, dims->size());
  std::ranges::transform(*dims, from, dims->begin(), [](const Dim& a, const Dim& b) { return a * b; });
  op.set_shape(0, std::move(dims));
  move_contents(op.input(0), op.output(), [&](Numbers index) {
    for (std::size_t axis = 0; axis < index.size(); ++axis) index[axis] %= from[axis].number();
    return index;
  });
}

void infer_broadcast_to(OpContext& op) {
  Shape target = sizes_in(op, 1);
  if (!target) return;
  require_broadcast_to(op, 0, *target);
  for (std::int64_t axis = -1; axis >= -std::ssize(*target); --axis) {
    Dim& size = target->end()[axis];
    if (conflict(op.dim(0, axis), 1)) size = op.dim(0, axis);
  }
  op.set_shape(0, std::move(target));
}

/// What a matrix of `count` rows says to add, or to crop, at the two ends of each axis together.
Dims margins_in(const OpContext& op, std::size_t slot, std::size_t count) {
  require_rank(op, slot, 2);
  require_size(op, {slot, 0}, static_cast<std::int64_t>(count), "one row for each axis");
  require_size(op, {slot, 1}, 2, "before and after");
  Dims margins(count);
  const Shape& amounts = op.input(slot).elements;
  if (!amounts) return margins;
  if (std::ranges::any_of(*amounts, [](const Dim& amount) { return provably_less(amount, 0); }))
    op.fail(Code::invalid_shape, {Blame::contents(slot)}, "is given {} as {}, but none may be negative",
            to_string(*amounts), describe_input(op, slot));
  for (std::size_t axis = 0; axis < count; ++axis)
    margins[axis] = (*amounts)[2 * axis] + (*amounts)[(2 * axis) + 1];
  return margins;
}

/// Shapes are padded with ones to a rank.
void pad_elements(OpContext& op) {
  const Shape& elements = op.input(0).elements;
  const auto margins = op.numbers(1);
  const auto shape = small_shape(op.output().type.shape);
  if (!elements || !margins || !shape || shape->size() != 1 || op.schema().name == "MirrorPad") return;
  Dims& padded = op.output().elements.emplace(static_cast<std::size_t>(shape->front()),
                                              op.has_input(2) ? op.scalar(2) : Dim(0));
  std::ranges::copy(*elements, padded.begin() + margins->front());
}

void infer_pad(OpContext& op) {
  Shape dims = op.shape(0);
  if (const auto matrix = small_shape(op.shape(1));
      !dims && matrix && matrix->size() == 2 && matrix->back() == 2)
    dims.emplace(static_cast<std::size_t>(matrix->front()));
  if (!dims) return;
  const Dims margins = margins_in(op, 1, dims->size());
  std::ranges::transform(*dims, margins, dims->begin(), [](const Dim& a, const Dim& b) { return a + b; });
  op.set_shape(0, std::move(dims));
  pad_elements(op);
}

Dim divide_evenly(const OpContext& op, std::size_t axis, const Dim& size, const Dim& block) {
  if (block.is(0) || (size.is_number() && block.is_number() && size.number() % block.number() != 0)) {
    op.fail(Code::shape_mismatch, {Blame::dim(0, axis)},
            "cuts axis {} of {} into blocks, but {} is no multiple of {}", axis, op.show(0), size, block);
  }
  return floor_div(size, block);
}

void infer_space_and_depth(OpContext& op) {
  const std::string_view layout = op.string("data_format", "NHWC");
  if (layout.size() != 4) return;
  Dims dims = dims_at_rank(op, 0, 4);
  const Dim block = op.integer("block_size", 1);
  const bool to_depth = op.schema().name == "SpaceToDepth";
  for (std::size_t axis = 1; axis < dims.size(); ++axis) {
    const bool is_depth = layout[axis] == 'C';
    const Dim factor = is_depth ? block * block : block;
    dims[axis] = is_depth == to_depth ? dims[axis] * factor : divide_evenly(op, axis, dims[axis], factor);
  }
  op.set_shape(0, std::move(dims));
}

void infer_space_and_batch(OpContext& op) {
  const auto block_size = op.integer("block_size");
  const Shape blocks = op.input_count() == 2 ? Dims(2, block_size.value_or(1)) : sizes_in(op, 1);
  Shape dims = op.input_count() == 2 ? dims_at_rank(op, 0, 4) : op.shape(0);
  if (!dims || !blocks) return;
  require_rank_at_least(op, 0, blocks->size() + 1);
  const Dims margins = margins_in(op, op.input_count() - 1, blocks->size());
  const bool to_batch = op.schema().name.starts_with("Space");
  for (std::size_t axis = 1; axis <= blocks->size(); ++axis) {
    Dim& size = (*dims)[axis];
    const Dim& block = (*blocks)[axis - 1];
    size = to_batch ? divide_evenly(op, axis, size + margins[axis - 1], block)
                    : (size * block) - margins[axis - 1];
    if (provably_less(size, 0))
      op.fail(Code::shape_mismatch, {Blame::dim(0, axis)}, "crops more than axis {} of {} holds", axis,
              op.show(0));
  }
  dims->front() =
      to_batch ? dims->front() * product(*blocks) : divide_evenly(op, 0, dims->front(), product(*blocks));
  op.set_shape(0, std::move(dims));
}

}  // namespace

std::span<const Rule> reshaping_rules() {
  static constexpr auto rules = std::to_array<Rule>({
      {"QuantizedReshape Reshape", infer_reshape},
      {"Squeeze", infer_squeeze},
      {"ExpandDims", infer_expand_dims},
      {"ConjugateTranspose Transpose", infer_transpose},
      {"ReverseV2", infer_reverse},
      {"Tile", infer_tile},
      {"BroadcastTo", infer_broadcast_to},
      {"MirrorPad Pad PadV2", infer_pad},
      {"DepthToSpace SpaceToDepth", infer_space_and_depth},
      {"BatchToSpace BatchToSpaceND SpaceToBatch SpaceToBatchND", infer_space_and_batch},
  });
  return rules;
}

}  // namespace graphlens::tensorflow
