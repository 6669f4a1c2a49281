#include <algorithm>
#include <array>
#include <utility>

#include "frontends/onnx/ops/contents.h"
#include "frontends/onnx/ops/rules.h"
#include "frontends/onnx/ops/shapes.h"

namespace graphlens::onnx {
namespace {

constexpr std::size_t data = 0;
constexpr std::size_t indices = 1;

/// Holds constant indices to the axes that they index: element i goes with axis `first_axis + i % depth`.
void require_indices_in_range(const OpContext& op, std::size_t first_axis, std::size_t depth = 1) {
  const auto& elements = op.input(indices).elements;
  for (std::size_t i = 0; elements && i < elements->size(); ++i) {
    const Dim& index = (*elements)[i];
    const std::size_t axis = first_axis + (i % depth);
    const Dim size = op.dim(data, static_cast<std::int64_t>(axis));
    if (!index.is_number() || !size.is_number() ||
        (index.number() >= -size.number() && index.number() < size.number()))
      continue;
    op.fail(Code::shape_mismatch, {Blame::contents(indices), Blame::dim(data, axis)},
            "takes index {} on axis {} of {}, which has only {}", index, axis, op.show(data), size);
  }
}

void gather(OpContext& op) {
  const Shape& from = op.shape(data);
  const Shape& picks = op.shape(indices);
  if (!from) return;
  const std::size_t axis = normalize_axis(op, op.integer("axis", 0), from->size());
  require_indices_in_range(op, axis);
  if (!picks) return;
  const auto at = static_cast<std::ptrdiff_t>(axis);
  Dims result = *from;
  result.insert(result.erase(result.begin() + at), picks->begin(), picks->end());
  op.set_shape(0, std::move(result));

  const auto numbers = op.numbers(indices);
  if (!numbers) return;
  move_contents(op.input(data), op.output(), [&](Numbers index) {
    std::int64_t position = 0;
    for (std::size_t i = 0; i < picks->size(); ++i)
      position = (position * (*picks)[i].number()) + index[axis + i];
    const std::int64_t pick = (*numbers)[static_cast<std::size_t>(position)];
    index.insert(index.erase(index.begin() + at, index.begin() + at + std::ssize(*picks)),
                 pick < 0 ? pick + (*from)[axis].number() : pick);
    return index;
  });
}

/// What GatherElements and ScatterElements ask of their indices.
void require_element_indices(const OpContext& op) {
  const Shape& from = op.shape(data);
  if (!from) return;
  const std::size_t axis = normalize_axis(op, op.integer("axis", 0), from->size());
  require_rank(op, indices, from->size());
  require_indices_in_range(op, axis);
  for (std::size_t other = 0; other < from->size(); ++other) {
    const Dim size = op.dim(indices, static_cast<std::int64_t>(other));
    if (other == axis || !size.is_number() || !(*from)[other].is_number() ||
        size.number() <= (*from)[other].number())
      continue;
    op.fail(Code::shape_mismatch, {Blame::dim(indices, other), Blame::dim(data, other)},
            "has indices {} that are larger than {} on axis {}", op.show(indices), op.show(data), other);
  }
}

void gather_elements(OpContext& op) {
  require_element_indices(op);
  op.set_shape(0, op.shape(indices));
}

void require_reduction(const OpContext& op) {
  require_one_of(op, "reduction", {"none", "add", "mul", "max", "min"});
}

void scatter_elements(OpContext& op) {
  require_reduction(op);
  require_element_indices(op);
  if (const Shape& picks = op.shape(indices)) {
    require_rank(op, 2, picks->size());
    for (std::int64_t axis = 0; axis < std::ssize(*picks); ++axis)
      require_equal(op, {indices, axis}, {2, axis}, "the shape of indices and updates");
  }
  op.set_shape(0, op.shape(data));
}

/// The shape of the slices that N-dimensional indices pick.
Shape picked_shape(const OpContext& op, std::int64_t batch_axes) {
  require_rank_at_least(op, data, 1);
  require_rank_at_least(op, indices, 1);
  const Shape& from = op.shape(data);
  const Shape& picks = op.shape(indices);
  if (!from || !picks || !picks->back().is_number()) return std::nullopt;
  const std::int64_t depth = picks->back().number();
  if (batch_axes < 0 || batch_axes >= std::min(std::ssize(*from), std::ssize(*picks))) {
    op.fail_attribute("batch_dims", "{}, which leaves no axis of {} or {}", batch_axes, op.show(data),
                      op.show(indices));
  }
  if (depth > std::ssize(*from) - batch_axes) {
    op.fail(Code::shape_mismatch, {Blame::dim(indices, picks->size() - 1), Blame::shape(data)},
            "has indices {} of depth {}, but {} has only {} axes to index", op.show(indices), depth,
            op.show(data), std::ssize(*from) - batch_axes);
  }
  require_indices_in_range(op, static_cast<std::size_t>(batch_axes), static_cast<std::size_t>(depth));
  Dims result(picks->begin(), picks->end() - 1);
  result.insert(result.end(), from->begin() + batch_axes + depth, from->end());
  return result;
}

void gather_nd(OpContext& op) { op.set_shape(0, picked_shape(op, op.integer("batch_dims", 0))); }

void scatter_nd(OpContext& op) {
  require_reduction(op);
  const Shape picked = picked_shape(op, 0);
  if (picked && shapes_conflict(Type::tensor(DType::unknown, picked), op.input(2).type)) {
    op.fail(Code::shape_mismatch, {Blame::shape(2), Blame::shape(indices)},
            "needs updates of shape {} for these indices, but is given {}", to_string(*picked), op.show(2));
  }
  op.set_shape(0, op.shape(data));
}

constexpr auto gathering_table = std::to_array<Rule>({
    {"Gather", gather},
    {"GatherElements", gather_elements},
    {"GatherND", gather_nd},
    {"Scatter ScatterElements", scatter_elements},
    {"ScatterND", scatter_nd},
});

}  // namespace

std::span<const Rule> gathering_rules() { return gathering_table; }

}  // namespace graphlens::onnx
