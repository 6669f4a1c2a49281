#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <numeric>
#include <utility>

#include "frontends/onnx/ops/contents.h"
#include "frontends/onnx/ops/rules.h"
#include "frontends/onnx/ops/shapes.h"

namespace graphlens::onnx {
namespace {

void set_reshaped(OpContext& op, Shape shape) {
  op.set_shape(0, std::move(shape));
  copy_contents(op.input(0), op.output());
}

void validate_target(const OpContext& op, const Dims& target, bool zero_copies) {
  const auto fail = [&](std::string_view problem) {
    op.fail(Code::invalid_shape, {Blame::contents(1)}, "has the target shape {}, {}", to_string(target),
            problem);
  };
  const auto free_count = std::ranges::count(target, Dim(-1));
  if (free_count > 1) fail("in which more than one size is -1");
  if (std::ranges::any_of(target, [](const Dim& dim) { return provably_less(dim, -1); }))
    fail("which has a negative size");
  if (!zero_copies && free_count == 1 && std::ranges::contains(target, Dim(0)))
    fail("whose -1 cannot be told beside a size of 0");
  const Shape& from = op.shape(0);
  for (std::size_t axis = from ? from->size() : target.size(); zero_copies && axis < target.size(); ++axis) {
    if (target[axis].is(0)) {
      op.fail(Code::shape_mismatch, {Blame::contents(1), Blame::shape(0)},
              "copies axis {} into {}, but {} has no such axis", axis, to_string(target), op.show(0));
    }
  }
}

/// Whether no sizes of the symbols but 0 make the two counts equal.
bool counts_differ(const Dim& a, const Dim& b) {
  if (!a.is_known() || !b.is_known() || a == b) return false;
  if (a.is_number() && b.is_number()) return true;
  if (a.is(0) || b.is(0)) return false;
  // They do if one is a fixed multiple of the other.
  const auto at = [](const Dim& dim, std::int64_t size) {
    return dim.substitute([&](std::string_view) { return Dim(size); });
  };
  return provably_equal(a * at(b, 1), b * at(a, 1)) && at(a, 1) != at(b, 1);
}

void reshape(OpContext& op) {
  require_rank(op, 1, 1);
  const Shape written = shape_from_contents(op, 1);
  if (!written) return;
  const bool zero_copies = op.integer("allowzero", 0) == 0;
  validate_target(op, *written, zero_copies);

  // Copied axes are left out of both counts: they cancel, even where their sizes are unknown.
  Dims target = *written;
  Dims rest_of_input = op.shape(0).value_or(Dims{Dim()});
  Dim rest_of_target = 1;
  std::vector<std::size_t> open_axes;
  for (std::size_t axis = 0; axis < target.size(); ++axis) {
    if (zero_copies && target[axis].is(0)) {
      target[axis] = op.dim(0, static_cast<std::int64_t>(axis));
      if (op.shape(0) && !target[axis].is(0)) rest_of_input[axis] = 1;
      if (target[axis].is(0)) rest_of_target = 0;
    } else if (target[axis].is(-1) || !target[axis].is_known()) {
      target[axis] = {};
      open_axes.push_back(axis);
    } else {
      rest_of_target = rest_of_target * target[axis];
    }
  }

  const Dim count = product(rest_of_input);
  const bool is_indivisible = count.is_number() && rest_of_target.is_number() && !rest_of_target.is(0) &&
                              !floor_mod(count, rest_of_target).is(0);
  if (open_axes.empty() ? counts_differ(count, rest_of_target) : is_indivisible) {
    op.fail(Code::shape_mismatch, {Blame::contents(1), Blame::shape(0)},
            "cannot reshape {} to {}: {} elements {} {}", op.show(0), to_string(*written), count,
            open_axes.empty() ? "cannot become" : "are no multiple of", rest_of_target);
  }
  if (open_axes.size() == 1) target[open_axes.front()] = floor_div(count, rest_of_target);
  set_reshaped(op, std::move(target));
}

void flatten(OpContext& op) {
  const Shape& dims = op.shape(0);
  const std::int64_t written = op.integer("axis", 1);
  if (!dims) {
    op.set_shape(0, Dims{written == 0 ? Dim(1) : Dim(), Dim()});
    return;
  }
  const std::size_t axis =
      written == std::ssize(*dims) ? dims->size() : normalize_axis(op, written, dims->size());
  set_reshaped(op, Dims{product(std::span(*dims).first(axis)), product(std::span(*dims).subspan(axis))});
}

void squeeze(OpContext& op) {
  require_rank(op, 1, 1);
  const Shape& dims = op.shape(0);
  const auto [is_given, axes] = list_argument(op, "axes", 1);
  if (!dims || (is_given && !axes)) return;
  // On an empty list, runtimes squeeze every axis and the specification none.
  if (axes && axes->empty() && std::ranges::any_of(*dims, [](const Dim& dim) { return !conflict(dim, 1); }))
    return;
  if (!axes &&
      !std::ranges::all_of(*dims, [](const Dim& dim) { return dim.is_number() || provably_less(1, dim); }))
    return;

  const std::vector<bool> is_listed =
      axes ? axis_flags(op, *axes, dims->size(), 1, true) : std::vector<bool>(dims->size());
  Dims kept;
  for (std::size_t axis = 0; axis < dims->size(); ++axis) {
    const Dim& dim = (*dims)[axis];
    if (is_listed[axis] && conflict(dim, 1)) {
      op.fail(Code::shape_mismatch, {Blame::dim(0, axis)}, "squeezes axis {} of {}, whose size is {}, not 1",
              axis, op.show(0), dim);
    }
    if (axes ? !is_listed[axis] : !dim.is(1)) kept.push_back(dim);
  }
  set_reshaped(op, std::move(kept));
}

void unsqueeze(OpContext& op) {
  const Shape& dims = op.shape(0);
  const auto axes = list_argument(op, "axes", 1).numbers;
  if (!dims) return;
  if (!axes) {
    if (const Shape unknown_axes = shape_from_contents(op, 1))
      op.set_shape(0, Dims(dims->size() + unknown_axes->size()));
    return;
  }
  Dims result;
  auto next = dims->begin();
  for (const bool is_new : axis_flags(op, *axes, dims->size() + axes->size(), 1))
    result.push_back(is_new ? Dim(1) : *next++);
  set_reshaped(op, std::move(result));
}

void transpose(OpContext& op) {
  const Shape& dims = op.shape(0);
  const auto written = op.integers("perm");
  if (!dims && !written) return;
  Numbers in_order(written ? written->size() : dims.value_or(Dims()).size());
  std::ranges::iota(in_order, 0);
  const Numbers perm = written.value_or(Numbers(in_order.rbegin(), in_order.rend()));
  Numbers sorted = perm;
  std::ranges::sort(sorted);
  if (sorted != in_order)
    op.fail_attribute("perm", "[{}], which does not list each axis once", fmt::join(perm, ", "));
  if (dims && dims->size() != perm.size()) {
    Finding finding = op.attribute_finding(
        "perm",
        fmt::format("[{}] for {}, which has {} axes", fmt::join(perm, ", "), op.show(0), dims->size()));
    finding.blames = {Blame::shape(0)};
    throw RuleFailure(std::move(finding));
  }
  Dims result;
  for (const std::int64_t axis : perm) result.push_back(op.dim(0, axis));
  op.set_shape(0, std::move(result));
  move_contents(op.input(0), op.output(), [&](const Numbers& index) {
    Numbers source(index.size());
    for (std::size_t axis = 0; axis < index.size(); ++axis)
      source[static_cast<std::size_t>(perm[axis])] = index[axis];
    return source;
  });
}

/// Fills the output by repeating the input along each axis, lined up from the right.
void repeat_contents(OpContext& op) {
  const auto from = small_shape(op.shape(0));
  if (!from) return;
  move_contents(op.input(0), op.output(), [&](Numbers index) {
    index.erase(index.begin(), index.end() - std::ssize(*from));
    for (std::size_t axis = 0; axis < index.size(); ++axis) index[axis] %= (*from)[axis];
    return index;
  });
}

void expand(OpContext& op) {
  expect_vector(op, 1);
  const Shape& dims = op.shape(0);
  Shape target = shape_from_contents(op, 1);
  if (!dims || !target) return;
  const Dims written = *target;
  if (target->size() < dims->size()) target->insert(target->begin(), dims->size() - target->size(), 1);
  for (std::size_t back = 1; back <= target->size(); ++back) {
    Dim& size = (*target)[target->size() - back];
    if (provably_less(size, 0)) {
      op.fail(Code::invalid_shape, {Blame::contents(1)},
              "is asked for the shape {}, which has a negative size", to_string(written));
    }
    if (back > dims->size()) continue;
    const auto joined = broadcast((*dims)[dims->size() - back], size);
    if (!joined) {
      op.fail(Code::shape_mismatch, {Blame::dim(0, dims->size() - back), Blame::contents(1)},
              "cannot expand {} to {}: {} meets {}", op.show(0), to_string(written),
              (*dims)[dims->size() - back], size);
    }
    size = *joined;
  }
  op.set_shape(0, std::move(target));
  repeat_contents(op);
}

void tile(OpContext& op) {
  require_rank(op, 1, 1);
  const Shape& dims = op.shape(0);
  if (dims) require_size(op, {1, 0}, std::ssize(*dims), "one for each axis");
  Shape result = shape_from_contents(op, 1);
  if (!result && dims) result.emplace(dims->size());
  for (std::size_t axis = 0; result && axis < result->size(); ++axis) {
    Dim& size = (*result)[axis];
    if (provably_less(size, 0))
      op.fail(Code::invalid_shape, {Blame::contents(1)}, "repeats axis {} {} times", axis, size);
    size = size * op.dim(0, static_cast<std::int64_t>(axis));
  }
  op.set_shape(0, std::move(result));
  repeat_contents(op);
}

Dim divided(const OpContext& op, std::size_t axis, const Dim& divisor) {
  const Dim size = op.dim(0, static_cast<std::int64_t>(axis));
  if (conflict(floor_mod(size, divisor), 0)) {
    op.fail(Code::shape_mismatch, {Blame::dim(0, axis)}, "needs a multiple of {} on axis {} of {}", divisor,
            axis, op.show(0));
  }
  return floor_div(size, divisor);
}

Dim block_size(const OpContext& op) {
  require_rank(op, 0, 4);
  const std::int64_t size = op.integer("blocksize", 0);
  if (size <= 0) op.fail_attribute("blocksize", "{}, which is not positive", size);
  return size;
}

void depth_to_space(OpContext& op) {
  require_one_of(op, "mode", {"DCR", "CRD"});
  const Dim block = block_size(op);
  op.set_shape(0,
               Dims{op.dim(0, 0), divided(op, 1, block * block), op.dim(0, 2) * block, op.dim(0, 3) * block});
}

void space_to_depth(OpContext& op) {
  const Dim block = block_size(op);
  op.set_shape(
      0, Dims{op.dim(0, 0), op.dim(0, 1) * block * block, divided(op, 2, block), divided(op, 3, block)});
}

constexpr auto reshaping_table = std::to_array<Rule>({
    {"DepthToSpace", depth_to_space},
    {"Expand", expand},
    {"Flatten", flatten},
    {"Reshape", reshape, 5},
    {"SpaceToDepth", space_to_depth},
    {"Squeeze", squeeze},
    {"Tile", tile, 6},
    {"Transpose", transpose},
    {"Unsqueeze", unsqueeze},
});

}  // namespace

std::span<const Rule> reshaping_rules() { return reshaping_table; }

}  // namespace graphlens::onnx
