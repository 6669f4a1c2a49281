#include <algorithm>
#include <array>
#include <bit>
#include <utility>

#include "frontends/tensorflow/ops/rules.h"

namespace graphlens::tensorflow {
namespace {

/// How one axis of the input is read.
struct Cut {
  Dim start = 0;
  std::int64_t step = 1;
  /// The axis of the result that runs along it; none where one index is picked.
  std::optional<std::size_t> result_axis;
};

void move_cut_contents(OpContext& op, std::size_t from, std::size_t to, std::span<const Cut> cuts) {
  if (!std::ranges::all_of(cuts, &Dim::is_number, &Cut::start)) return;
  move_contents(op.input(from), op.output(to), [&](const Numbers& index) {
    Numbers source;
    for (const Cut& cut : cuts)
      source.push_back(cut.start.number() + (cut.result_axis ? index[*cut.result_axis] * cut.step : 0));
    return source;
  });
}

std::vector<Cut> whole_cuts(std::size_t rank) {
  std::vector<Cut> cuts(rank);
  for (std::size_t axis = 0; axis < rank; ++axis) cuts[axis].result_axis = axis;
  return cuts;
}

/// Python's slicing: entry `i` of begin, end and strides, and bit `i` of each mask, are one of its
/// subscripts.
class StridedSlicer {
 public:
  StridedSlicer(OpContext& op, std::size_t count)
      : op_(op),
        dims_(*op.shape(0)),
        begin_(op.input(1).elements.value_or(Dims(count))),
        end_(op.input(2).elements.value_or(Dims(count))),
        strides_(op.input(3).elements.value_or(Dims(count))) {}

  void run() {
    if (std::popcount(mask("ellipsis_mask")) > 1)
      op_.fail_attribute("ellipsis_mask", "{}, which has more than one ellipsis", mask("ellipsis_mask"));
    std::size_t indexed = 0;
    for (std::size_t i = 0; i < begin_.size(); ++i)
      indexed += has("ellipsis_mask", i) || has("new_axis_mask", i) ? 0 : 1;
    require_rank_at_least(op_, 0, indexed);

    for (std::size_t i = 0; i < begin_.size(); ++i) {
      if (has("ellipsis_mask", i)) {
        keep_axes(dims_.size() - indexed);
      } else if (has("new_axis_mask", i)) {
        result_.emplace_back(1);
      } else if (has("shrink_axis_mask", i)) {
        if (provably_at_most(strides_[i], 0))
          op_.fail(Code::invalid_shape, {Blame::contents(3)},
                   "has the strides {}, but that of a single index must be positive", to_string(strides_));
        pick(begin_[i]);
      } else {
        take_range(i);
      }
    }
    keep_axes(dims_.size() - cuts_.size());
    op_.set_shape(0, std::move(result_));
    move_cut_contents(op_, 0, 0, cuts_);
  }

 private:
  [[nodiscard]] std::uint32_t mask(std::string_view name) const {
    return static_cast<std::uint32_t>(op_.integer(name, 0));
  }
  [[nodiscard]] bool has(std::string_view name, std::size_t i) const { return ((mask(name) >> i) & 1U) != 0; }

  void keep_axes(std::size_t count) {
    for (; count > 0; --count) add_axis({}, dims_[cuts_.size()]);
  }

  void add_axis(Cut cut, Dim size) {
    cut.result_axis = result_.size();
    cuts_.push_back(std::move(cut));
    result_.push_back(std::move(size));
  }

  void pick(const Dim& index) {
    const Dim& size = dims_[cuts_.size()];
    const Dim start = provably_less(index, 0) ? index + size : index;
    if (index.is_number() && size.is_number() && (provably_less(start, 0) || provably_at_most(size, start))) {
      op_.fail(Code::shape_mismatch, {Blame::contents(1), Blame::dim(0, cuts_.size())},
               "takes index {} on axis {} of {}, whose size is {}", index, cuts_.size(), op_.show(0), size);
    }
    cuts_.push_back({start});
  }

  void take_range(std::size_t i) {
    if (strides_[i].is(0))
      op_.fail(Code::invalid_shape, {Blame::contents(3)}, "has the strides {}, but none may be 0",
               to_string(strides_));
    if (!strides_[i].is_number()) {
      add_axis({Dim()}, {});
      return;
    }
    const std::int64_t step = strides_[i].number();
    const Dim& size = dims_[cuts_.size()];
    const Dim lowest = step > 0 ? 0 : -1;
    const Dim highest = size + lowest;
    const auto clamp = [&](const Dim& bound) {
      if (provably_less(bound, 0)) return max(bound + size, lowest);
      return provably_at_most(0, bound) ? min(bound, highest) : Dim();
    };
    const Dim start = !has("begin_mask", i) ? clamp(begin_[i]) : step > 0 ? lowest : highest;
    const Dim stop = !has("end_mask", i) ? clamp(end_[i]) : step > 0 ? highest : lowest;
    add_axis({start, step}, max(ceil_div(step > 0 ? stop - start : start - stop, std::abs(step)), 0));
  }

  OpContext& op_;
  const Dims& dims_;
  Dims begin_;
  Dims end_;
  Dims strides_;
  std::vector<Cut> cuts_;
  Dims result_;
};

void infer_strided_slice(OpContext& op) {
  constexpr std::int64_t mask_bits = 32;
  for (std::size_t slot = 1; slot <= 3; ++slot) require_rank(op, slot, 1);
  const Shape lists = require_same_shape(op, 1, 3);
  if (op.shape(0) && lists && lists->front().is_number() && lists->front().number() < mask_bits)
    StridedSlicer(op, static_cast<std::size_t>(lists->front().number())).run();
}

void infer_slice(OpContext& op) {
  require_rank(op, 1, 1);
  require_rank(op, 2, 1);
  const auto lists = small_shape(require_same_shape(op, 1, 2));
  if (!lists && !op.shape(0)) return;
  const std::size_t rank = lists ? static_cast<std::size_t>(lists->front()) : op.shape(0)->size();
  const Dims dims = dims_at_rank(op, 0, rank);
  const Dims begin = op.input(1).elements.value_or(Dims(rank));
  Dims sizes = op.input(2).elements.value_or(Dims(rank));
  if (begin.size() != rank || sizes.size() != rank) return;

  std::vector<Cut> cuts = whole_cuts(rank);
  for (std::size_t axis = 0; axis < rank; ++axis) {
    const Dim size = sizes[axis].is(-1) ? dims[axis] - begin[axis] : sizes[axis];
    const bool overruns = dims[axis].is_number() && provably_less(dims[axis], begin[axis] + size);
    if (provably_less(begin[axis], 0) || provably_less(size, 0) || overruns) {
      op.fail(Code::shape_mismatch, {Blame::contents(2), Blame::contents(1), Blame::dim(0, axis)},
              "takes {} from index {} on axis {} of {}, which does not lie within it", sizes[axis],
              begin[axis], axis, op.show(0));
    }
    sizes[axis] = size;
    cuts[axis].start = begin[axis];
  }
  op.set_shape(0, std::move(sizes));
  move_cut_contents(op, 0, 0, cuts);
}

/// One part for each output.
void set_parts(OpContext& op, std::size_t from, std::optional<std::size_t> axis, const Dims& sizes) {
  Dims dims = axis ? *op.shape(from) : Dims(op.shape(from)->size());
  std::vector<Cut> cuts = whole_cuts(dims.size());
  for (std::size_t slot = 0; slot < sizes.size(); ++slot) {
    if (axis) dims[*axis] = sizes[slot];
    op.set_shape(slot, dims);
    if (!axis) continue;
    move_cut_contents(op, from, slot, cuts);
    cuts[*axis].start = cuts[*axis].start + sizes[slot];
  }
}

void infer_split(OpContext& op) {
  if (!op.shape(1) || op.output_count() == 0) return;
  const auto axis = axis_in(op, 0, op.shape(1)->size(), 1);
  const Dim size = axis ? (*op.shape(1))[*axis] : Dim();
  const std::int64_t count = op.integer("num_split", 1);
  if (size.is_number() && size.number() % count != 0) {
    op.fail(Code::shape_mismatch, {Blame::dim(1, *axis)}, "cannot split axis {} of {} into {} equal parts",
            *axis, op.show(1), count);
  }
  set_parts(op, 1, axis, Dims(op.output_count(), floor_div(size, count)));
}

void infer_split_v(OpContext& op) {
  if (!op.shape(0)) return;
  const auto axis = axis_in(op, 2, op.shape(0)->size());
  const Dim size = axis ? (*op.shape(0))[*axis] : Dim();
  require_size(op, {1, 0}, op.integer("num_split", 1), "num_split");
  Dims sizes = op.input(1).elements.value_or(Dims(op.output_count()));
  Dim rest = size;
  for (const Dim& part : sizes) rest = rest - (part.is(-1) ? Dim(0) : part);
  const auto open = std::ranges::count(sizes, Dim(-1));
  const bool has_negative =
      std::ranges::any_of(sizes, [](const Dim& part) { return provably_less(part, -1); });
  if (open > 1 || has_negative || (open == 0 ? conflict(rest, 0) : provably_less(rest, 0))) {
    op.fail(Code::shape_mismatch, {Blame::contents(1), Blame::shape(0)},
            "cannot split {} into parts of {}, on an axis of size {}", op.show(0), to_string(sizes), size);
  }
  std::ranges::replace(sizes, Dim(-1), rest);
  // With a size unknown, the others are not known to lie within the input.
  const bool is_checked = rest.is_number() || !has_contents(op.input(0));
  set_parts(op, 0, is_checked ? axis : std::nullopt, sizes);
}

void infer_unpack(OpContext& op) {
  Shape dims = op.shape(0);
  if (!dims) return;
  const std::size_t axis = normalize_axis(op, op.integer("axis", 0), dims->size());
  require_size(op, {0, static_cast<std::int64_t>(axis)}, op.integer("num", 0), "num");
  std::vector<Cut> cuts = whole_cuts(dims->size() - 1);
  cuts.emplace(cuts.begin() + static_cast<std::ptrdiff_t>(axis));
  dims->erase(dims->begin() + static_cast<std::ptrdiff_t>(axis));
  for (std::size_t slot = 0; slot < op.output_count(); ++slot) {
    op.set_shape(slot, dims);
    cuts[axis].start = static_cast<std::int64_t>(slot);
    move_cut_contents(op, 0, slot, cuts);
  }
}

/// Joins the inputs' elements, each input giving as many rows as the axes before `axis` make.
void join_elements(OpContext& op, std::size_t first, std::size_t count, std::size_t axis) {
  const auto shape = small_shape(op.output().type.shape);
  if (!shape || !is_integer(op.output().type.dtype)) return;
  const auto rows = static_cast<std::size_t>(element_count(std::span(*shape).first(axis)).value_or(0));
  if (rows > max_carried_elements) return;
  Dims joined;
  for (std::size_t row = 0; row < rows; ++row) {
    for (std::size_t slot = first; slot < first + count; ++slot) {
      // A scalar that is packed may have lost its rank on the way.
      const auto elements = shape->size() == 1 && op.schema().name == "Pack" ? Dims{op.scalar(slot)}
                                                                             : elements_of(op.input(slot));
      if (!elements) return;
      joined.append_range(
          std::span(*elements).subspan(row * (elements->size() / rows), elements->size() / rows));
    }
  }
  op.output().elements = std::move(joined);
}

void infer_pack(OpContext& op) {
  Shape dims = require_same_shape(op, 0, op.input_count());
  if (!dims) return;
  const std::size_t axis = normalize_axis(op, op.integer("axis", 0), dims->size() + 1);
  dims->insert(dims->begin() + static_cast<std::ptrdiff_t>(axis),
               static_cast<std::int64_t>(op.input_count()));
  op.set_shape(0, std::move(dims));
  join_elements(op, 0, op.input_count(), axis);
}

void infer_concat(OpContext& op) {
  const bool axis_is_last = op.schema().name == "ConcatV2";
  const std::size_t first = axis_is_last ? 0 : 1;
  const auto count = static_cast<std::size_t>(op.integer("N", 0));
  std::size_t ranked = first;
  while (ranked < first + count && !op.shape(ranked)) ++ranked;
  if (ranked == first + count) return;
  Dims dims = *op.shape(ranked);
  const auto axis = axis_in(op, axis_is_last ? count : 0, dims.size(), ranked);
  for (std::size_t slot = first; slot < first + count; ++slot) require_rank(op, slot, dims.size());
  if (!axis) {
    op.set_shape(0, Dims(dims.size()));
    return;
  }

  for (std::int64_t other = 0; other < std::ssize(dims); ++other) {
    Dim& size = dims.begin()[other] = std::cmp_equal(other, *axis) ? Dim(0) : Dim();
    std::size_t setter = first;
    for (std::size_t slot = first; slot < first + count; ++slot) {
      if (std::cmp_equal(other, *axis)) {
        size = size + op.dim(slot, other);
        continue;
      }
      const Dim merged =
          require_equal(op, {setter, other}, {slot, other}, "each axis that it does not join along");
      if (merged != size) setter = slot;
      size = merged;
    }
  }
  op.set_shape(0, std::move(dims));
  join_elements(op, first, count, *axis);
}

}  // namespace

std::span<const Rule> slicing_rules() {
  static constexpr auto rules = std::to_array<Rule>({
      {"StridedSlice", infer_strided_slice},
      {"Slice", infer_slice},
      {"Split", infer_split},
      {"SplitV", infer_split_v},
      {"Unpack", infer_unpack},
      {"Pack", infer_pack},
      {"Concat ConcatV2 QuantizedConcat", infer_concat},
  });
  return rules;
}

}  // namespace graphlens::tensorflow
