#include <algorithm>

#include "frontends/onnx/passes/list.h"
#include "frontends/onnx/passes/support/slices.h"

namespace graphlens::onnx::passes {
namespace {

void count_axes_from_zero(std::vector<AxisSlice>& slices, const Op& slice) {
  for (AxisSlice& part : slices) {
    if (part.axis >= 0) continue;
    const Shape& shape = slice.input_type(0).shape;
    if (!shape) throw NearMiss("an axis counts from the end, and the rank is not known");
    part.axis = static_cast<std::int64_t>(axis_in(part.axis, shape->size()));
  }
}

void merge_with_slice_above(const Op& second) {
  const Op first = second.producer(0);
  if (!first.is("Slice") || !first.is_read_once()) return;
  auto slices = slices_of(first);
  const auto later = slices_of(second);
  if (!slices || !later) throw NearMiss("it follows a Slice, but the bounds of one of them are computed");

  slices->insert(slices->end(), later->begin(), later->end());
  count_axes_from_zero(*slices, first);
  std::ranges::sort(*slices, {}, &AxisSlice::axis);
  if (const auto twice = std::ranges::adjacent_find(*slices, {}, &AxisSlice::axis); twice != slices->end()) {
    throw NearMiss("it follows a Slice of the same axis, {}", twice->axis);
  }
  set_slices(second,
             second.rewriter().replace(second.id(), "Slice", {first.input_name(0)}).from(first.node()),
             *slices);
}

}  // namespace

Pass merge_slices_pass() {
  return {.name = "merge-slices",
          .summary = "Make one Slice of consecutive Slices of different axes",
          .run = [](Rewriter& rewriter, const PassOptions&) {
            for_each_op(rewriter, {"Slice"}, merge_with_slice_above);
          }};
}

}  // namespace graphlens::onnx::passes
