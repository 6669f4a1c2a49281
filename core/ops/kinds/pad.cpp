#include <algorithm>
#include <utility>

#include "core/ops/kinds.h"
#include "core/types/array.h"

namespace graphlens::ops {
namespace {

/// What the `opposite` side crops is gone before this side is padded.
void require_source(OpContext& op, std::size_t axis, const Dim& amount, const Dim& opposite, PadMode mode) {
  const Dim size = op.dim(0, static_cast<std::int64_t>(axis));
  if (mode == PadMode::constant || provably_at_most(amount, 0)) return;
  const Dim cropped = opposite.is_known() && opposite != amount ? max(opposite * -1, 0) : 0;
  const Dim needed =
      cropped + (mode == PadMode::repeat ? Dim(1) : amount + (mode == PadMode::reflect ? 1 : 0));
  if (op.needs({{at_most(needed, size), at_most(amount, 0)}}, Cause::too_short,
               {{Blame::dim(0, axis), Blame::contents(1)}}) ||
      !op.findings().empty())
    return;
  op.report({.message = fmt::format(
                 "pads axis {} of {} by {} with copies of its own elements, which needs a size of {} or more",
                 axis, op.show(0), amount, needed),
             .blames = {Blame::dim(0, axis)},
             .severity = Severity::warning,
             .help = mode == PadMode::reflect ? "Runtimes refuse to reflect more than once."
                                              : "Runtimes refuse to repeat the edge of nothing.",
             .fails_in_runtimes = true});
}

}  // namespace

void pad(OpContext& op, const Dims& before, const Dims& after, PadMode mode) {
  Dims dims = dims_at_rank(op, 0, before.size());
  for (std::size_t axis = 0; axis < dims.size(); ++axis) {
    if (before[axis].is(0) && after[axis].is(0)) continue;
    dims[axis] = dims[axis] + before[axis] + after[axis];
    op.require({at_most(0, dims[axis])}, Cause::too_short, {Blame::dim(0, axis)}, [&] {
      return fmt::format("crops axis {} of {} to a size of {}", axis, op.show(0), dims[axis]);
    });
    require_source(op, axis, before[axis], after[axis], mode);
    require_source(op, axis, after[axis], before[axis], mode);
  }
  op.set_shape(0, std::move(dims));

  // Shapes are padded with ones to a rank.
  const bool is_vector =
      before.size() == 1 && provably_at_most(0, before.front()) && provably_at_most(0, after.front());
  const auto sizes = is_vector && mode == PadMode::constant && op.folding() == nullptr
                         ? sizes_to_compute(op, op.output(), {})
                         : std::nullopt;
  if (!sizes || !before.front().is_number()) return;
  Elements padded(count_of(*sizes), op.has_input(2) ? read(op, 2).front() : KnownElement{0, 0});
  std::ranges::copy(read(op, 0), padded.begin() + before.front().number());
  write(op, 0, padded, /*are_computed=*/false);
}

void triangle(OpContext& op, bool is_upper) {
  require_rank_at_least(op, 0, 2);
  require_single(op, 1);
  same_shape(op);
  const Dim diagonal = op.has_input(1) ? op.scalar(1) : 0;
  if (!diagonal.is_number()) return;
  move_contents(op, 0, {}, [&](const Numbers& sizes) {
    Numbers positions = strided_positions(sizes, 0, strides_of(sizes));
    for (std::int64_t& position : positions) {
      const std::int64_t offset = (position % sizes.back()) - (position / sizes.back() % sizes.end()[-2]);
      if (is_upper ? offset < diagonal.number() : offset > diagonal.number()) position = -1;
    }
    return positions;
  });
}

}  // namespace graphlens::ops
