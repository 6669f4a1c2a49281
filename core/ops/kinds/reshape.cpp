#include <algorithm>
#include <iterator>
#include <tuple>
#include <utility>

#include "core/ops/kinds.h"

namespace graphlens::ops {
namespace {

void set_reshaped(OpContext& op, Shape shape) {
  op.set_shape(0, std::move(shape));
  copy_contents(op);
}

void validate_target(const OpContext& op, const Argument& target, bool zero_copies_axis) {
  const Dims& sizes = *target.values;
  const auto fail = [&](std::string_view problem) {
    op.fail(Code::invalid_shape, {target.blame()}, "has the target shape {}, {}", to_string(sizes), problem);
  };
  if (std::ranges::count(sizes, Dim(-1)) > 1) fail("in which more than one size is -1");
  if (std::ranges::any_of(sizes, [](const Dim& dim) { return provably_less(dim, -1); }))
    fail("which has a negative size");
  for (std::size_t axis = op.shape(0).value_or(sizes).size(); zero_copies_axis && axis < sizes.size();
       ++axis) {
    if (!sizes[axis].is(0)) continue;
    op.fail(Code::shape_mismatch, {target.blame(), Blame::shape(0)},
            "copies axis {} into {}, but {} has no such axis", axis, to_string(sizes), op.show(0));
  }
}

/// The elements of the input, and those that the target's stated sizes call for.
struct Counts {
  Dim given;
  Dim wanted;
  /// The factors that were left out of both.
  Dims common;
};

/// Multiplied out, a common factor such as `(height + 1)//2 - 1` could not be found again.
Counts cancel(Dims from, Dims to) {
  Counts counts;
  for (const bool must_be_equal : {true, false}) {
    for (Dim& a : from) {
      for (Dim& b : to) {
        if (!a.is_symbolic() || !b.is_symbolic() || (must_be_equal && a != b)) continue;
        const Dim factor = exact_div(a, b).is_known() ? b : a;
        if (!exact_div(b, factor).is_known()) continue;
        a = exact_div(a, factor);
        b = exact_div(b, factor);
        counts.common.push_back(factor);
      }
    }
  }
  counts.given = product(from);
  counts.wanted = product(to);
  return counts;
}

Relation counts_fit(const Counts& counts, bool has_open_axis) {
  return has_open_axis && !counts.wanted.is(0) ? multiple_of(counts.given, counts.wanted)
                                               : same_size(counts.given, counts.wanted);
}

/// A computed target size must be -1, or come to the size that the others leave.
void require_open_size(const OpContext& op, const Argument& target, std::size_t axis, const Dim& left,
                       bool zero_copies_axis) {
  const Dim& written = (*target.values)[axis];
  if (!written.is_symbolic()) return;
  const std::initializer_list<Blame> blames{target.blame(), Blame::shape(0)};
  Condition fits{same_size(written, left), same_size(written, -1)};
  if (zero_copies_axis) {
    fits.push_back(same_size(written, 0));
    std::ignore =
        op.needs({{is_false(equal(written, 0)), same_size(op.dim(0, static_cast<std::int64_t>(axis)), left)}},
                 Cause::reshape, blames);
  }
  std::ignore = op.needs(fits, Cause::reshape, blames);
}

/// `x.view(1, -1)`, traced at a batch of 1, runs at any batch.
void remark_on_mixed_rows(const OpContext& op, const Argument& target, const Dims& result) {
  const Dim rows = op.dim(0, 0);
  const Dims& written = *target.values;
  if (written.size() < 2 || !provably_less(0, written.front()) || !written.front().is_number() ||
      !rows.is_symbolic() || !std::ranges::contains(written, Dim(-1)) ||
      count_elements(trailing_shape(op.shape(0), 1)).is(1) || std::ranges::contains(result, rows))
    return;
  op.remarks().requirements.push_back(
      {Cause::mixed_rows, {same_size(rows, written.front())}, {target.blame(), Blame::shape(0)}});
}

/// Whether the result has a 0 wherever the target's size on that axis comes to 0, and so copies the input's.
bool zero_stays_zero(const OpContext& op, const Dims& to, std::size_t axis, bool has_open_axis) {
  const Dim own = op.dim(0, static_cast<std::int64_t>(axis));
  if (exact_div(own, to[axis]).is_known() || exact_div(to[axis], own).is_number()) return true;
  // An empty input cannot fill a result whose sizes are all above 0.
  return !has_open_axis && exact_div(count_elements(op.shape(0)), to[axis]).is_known() &&
         std::ranges::count_if(to, [](const Dim& size) { return !provably_less(0, size); }) == 1;
}

/// Beside a size of 0, runtimes work out a -1 from the sizes that are not 0. Whether that too gives
/// `inferred`.
bool infers_alike_if_empty(Dims from, const Dims& to, const Dim& inferred) {
  bool may_have_zero = false;
  for (const Dim& size : to) {
    if (provably_less(0, size)) continue;
    const auto found = std::ranges::find(from, size);
    if (found == from.end()) return false;
    from.erase(found);
    may_have_zero = true;
  }
  return !may_have_zero || provably_less(0, inferred);
}

/// A Reshape's target, sorted into the sizes that it states and those that it leaves open.
struct Target {
  /// Unknown at the open axes.
  Dims result;
  /// The sizes whose products must agree. An open axis counts as 1.
  Dims from;
  Dims to;
  std::vector<std::size_t> open_axes;
  /// Sizes that may come to 0, and would then copy another size.
  std::vector<std::size_t> unsure_axes;
};

Target read_target(const OpContext& op, const Dims& written, bool zero_copies_axis) {
  Target target{written, op.shape(0).value_or(Dims{Dim()}), Dims(written.size(), 1)};
  const auto may_be_open = [&](const Dim& size) {
    return size.is_symbolic() && !op.assume_at_least(size, 0);
  };
  // A computed size that may come to -1 is, wherever the node runs, what the others leave.
  const bool has_computed_open = !std::ranges::contains(written, Dim(-1)) &&
                                 std::ranges::all_of(written, &Dim::is_known) &&
                                 std::ranges::count_if(written, may_be_open) == 1;
  for (std::size_t axis = 0; axis < written.size(); ++axis) {
    const Dim& size = written[axis];
    const Dim own = op.dim(0, static_cast<std::int64_t>(axis));
    if (zero_copies_axis && size.is(0)) {
      target.to[axis] = target.result[axis] = own;
      // A copied axis cancels, even where its size is unknown.
      if (op.shape(0) && !own.is_known()) target.to[axis] = target.from[axis] = 1;
    } else if (size.is(-1) || !size.is_known() || (has_computed_open && may_be_open(size))) {
      target.result[axis] = {};
      target.open_axes.push_back(axis);
    } else {
      target.to[axis] = size;
      if (zero_copies_axis && size != own && !op.assume_at_least(size)) target.unsure_axes.push_back(axis);
    }
  }
  return target;
}

void require_counts_fit(const OpContext& op, const Argument& written, const Target& target,
                        const Counts& counts) {
  const std::initializer_list<Blame> blames{written.blame(), Blame::shape(0)};
  const bool is_open = !target.open_axes.empty();
  Condition fits{counts_fit(counts, is_open)};
  for (const std::size_t axis : target.unsure_axes) {
    Condition if_zero;
    if_zero.push_back(at_most(1, target.to[axis]));
    if (axis < target.from.size() && op.shape(0)) {
      Dims copying = target.to;
      copying[axis] = target.from[axis];
      if_zero.push_back(counts_fit(cancel(target.from, copying), is_open));
    }
    std::ignore = op.needs(if_zero, Cause::reshape, blames);
    fits.push_back(same_size(target.to[axis], 0));
  }
  for (const Dim& factor : counts.common) {
    if (!is_open && !at_least_unless_empty(factor, 1)) fits.push_back(same_size(factor, 0));
  }
  if (op.needs(fits, Cause::reshape, blames)) return;
  op.fail(Code::shape_mismatch, blames, "cannot reshape {} to {}: {} elements {} {}", op.show(0),
          to_string(*written.values), counts.given * product(counts.common),
          is_open ? "are not a multiple of" : "cannot become", counts.wanted * product(counts.common));
}

}  // namespace

void reshape(OpContext& op, const Argument& target, bool zero_copies_axis) {
  if (!target.values) return;
  validate_target(op, target, zero_copies_axis);
  Target sorted = read_target(op, *target.values, zero_copies_axis);
  auto& [result, from, to, open_axes, unsure_axes] = sorted;
  const bool is_open = !open_axes.empty();
  const Counts counts = cancel(from, to);
  require_counts_fit(op, target, sorted, counts);
  if (open_axes.size() == 1) {
    const std::size_t axis = open_axes.front();
    if (zero_copies_axis && (*target.values)[axis].is(-1) && std::ranges::contains(to, Dim(0))) {
      op.fail(Code::shape_mismatch, {target.blame(), Blame::shape(0)},
              "cannot reshape {} to {}: beside a size of 0, the -1 is undetermined", op.show(0),
              to_string(*target.values));
    }
    result[axis] = floor_div(counts.given, counts.wanted);
    require_open_size(op, target, axis, result[axis], zero_copies_axis);
    for (const Dim& factor : zero_copies_axis && (*target.values)[axis].is(-1) ? counts.common : Dims()) {
      // ONNX cannot work out a -1 beside a size of 0.
      if (!at_least_unless_empty(factor, 1))
        std::ignore = op.needs({{at_most(1, factor)}}, Cause::reshape, {{target.blame(), Blame::shape(0)}});
    }
  }
  std::vector<std::size_t> wrong_if_empty;
  std::ranges::copy_if(unsure_axes, std::back_inserter(wrong_if_empty),
                       [&](std::size_t axis) { return !zero_stays_zero(op, to, axis, is_open); });
  if (is_open && (zero_copies_axis ? !wrong_if_empty.empty()
                                   : !infers_alike_if_empty(from, to, result[open_axes.front()])))
    wrong_if_empty.push_back(open_axes.front());
  for (const std::size_t axis : wrong_if_empty) {
    if (!op.may_assume_nonempty()) result[axis] = {};
    op.remarks().assumes_nonempty = true;
  }
  remark_on_mixed_rows(op, target, result);
  set_reshaped(op, std::move(result));
}

void flatten(OpContext& op, std::int64_t axis) {
  const Shape& dims = op.shape(0);
  if (!dims) {
    op.set_shape(0, Dims{axis == 0 ? Dim(1) : Dim(), Dim()});
    return;
  }
  const std::size_t cut = axis == std::ssize(*dims) ? dims->size() : normalize_axis(op, axis, dims->size());
  set_reshaped(op, Dims{product(std::span(*dims).first(cut)), product(std::span(*dims).subspan(cut))});
}

void squeeze(OpContext& op, const Argument& axes) {
  const Shape& dims = op.shape(0);
  const auto listed = axes.numbers();
  const auto is_decided = [](const Dim& dim) { return dim.is_number() || provably_less(1, dim); };
  if (!dims || (axes.is_given ? !listed : !std::ranges::all_of(*dims, is_decided))) return;
  const std::vector<bool> is_listed = axis_flags(op, listed.value_or(Numbers()), dims->size(), axes, true);
  Dims kept;
  for (std::size_t axis = 0; axis < dims->size(); ++axis) {
    const Dim& dim = (*dims)[axis];
    if (is_listed[axis]) {
      op.require({same_size(dim, 1)}, Cause::fixed_axis, {Blame::dim(0, axis)}, [&] {
        return fmt::format("squeezes axis {} of {}, whose size is {}, not 1", axis, op.show(0), dim);
      });
    } else if (axes.is_given || !dim.is(1)) {
      kept.push_back(dim);
    }
  }
  set_reshaped(op, std::move(kept));
}

void unsqueeze(OpContext& op, const Argument& axes) {
  const Shape& dims = op.shape(0);
  if (!dims || !axes.values) return;
  Dims result(dims->size() + axes.values->size());
  if (const auto listed = axes.numbers()) {
    const std::vector<bool> is_new = axis_flags(op, *listed, result.size(), axes);
    auto next = dims->begin();
    for (std::size_t axis = 0; axis < result.size(); ++axis) result[axis] = is_new[axis] ? Dim(1) : *next++;
  }
  set_reshaped(op, std::move(result));
}

void space_to_depth(OpContext& op, const Dim& block, std::size_t channel_axis, bool is_inverse) {
  Dims dims = dims_at_rank(op, 0, 4);
  for (std::size_t axis = 1; axis < dims.size(); ++axis) {
    const Dim factor = axis == channel_axis ? block * block : block;
    dims[axis] = (axis == channel_axis) == is_inverse
                     ? divide_evenly(op, {0, static_cast<std::int64_t>(axis)}, dims[axis], factor, "blocks")
                     : dims[axis] * factor;
  }
  op.set_shape(0, std::move(dims));
}

}  // namespace graphlens::ops
