#include "frontends/onnx/passes/support/slices.h"

#include <algorithm>

namespace graphlens::onnx::passes {

std::optional<std::vector<AxisSlice>> slices_of(const Op& slice) {
  const auto starts = slice.list("starts", 1);
  const auto ends = slice.list("ends", 2);
  const auto axes = slice.list("axes", 3);
  const auto steps = slice.list("steps", 4);
  if (!starts || !ends || !axes || !steps) return std::nullopt;
  const auto fits = [&](const Integers& list) { return list.empty() || list.size() == starts->size(); };
  if (ends->size() != starts->size() || !fits(*axes) || !fits(*steps)) return std::nullopt;

  std::vector<AxisSlice> slices;
  slices.reserve(starts->size());
  for (std::size_t at = 0; at < starts->size(); ++at) {
    slices.push_back({.axis = axes->empty() ? static_cast<std::int64_t>(at) : (*axes)[at],
                      .start = (*starts)[at],
                      .end = (*ends)[at],
                      .step = steps->empty() ? 1 : (*steps)[at]});
  }
  return slices;
}

void set_slices(const Op& slice, NodeDraft& draft, std::span<const AxisSlice> slices) {
  draft.inputs.resize(1);
  const auto set = [&](std::string_view role, std::int64_t AxisSlice::* part) {
    Integers values;
    for (const AxisSlice& each : slices) values.push_back(each.*part);
    if (slice.opset() < 10) {
      draft.set_integers(role, values);
    } else {
      draft.inputs.push_back(slice.add_constant(role, Array::of(values)));
    }
  };
  set("starts", &AxisSlice::start);
  set("ends", &AxisSlice::end);
  set("axes", &AxisSlice::axis);
  if (std::ranges::any_of(slices, [](const AxisSlice& each) { return each.step != 1; }))
    set("steps", &AxisSlice::step);
}

}  // namespace graphlens::onnx::passes
