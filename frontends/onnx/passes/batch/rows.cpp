#include "frontends/onnx/passes/batch/rows.h"

#include <algorithm>

namespace graphlens::onnx::passes {

const Dims* Traced::find_dims(ValueId value) const {
  if (!value) return nullptr;
  const Type& type = fact(value).type;
  const Shape& shape = type.element ? type.element->shape : type.shape;
  return shape ? &*shape : nullptr;
}

const Dims& Traced::dims(ValueId value) const {
  if (const Dims* found = find_dims(value)) return *found;
  if (!value) throw NearMiss("lacks an input");
  throw NearMiss("needs the rank of '{}', which is not known", analysis_->index()[value].name);
}

const Dims& Traced::elements(ValueId value) const {
  if (!value) throw NearMiss("lacks an input");
  if (const std::optional<Dims>& known = fact(value).elements) return *known;
  throw NearMiss("depends on '{}', whose values are not known", analysis_->index()[value].name);
}

Integers Traced::list(const Op& op, std::string_view attribute, std::size_t slot) const {
  if (!op.has_input(slot)) return op.integers(attribute);
  if (dims(op.input(slot)) == Dims{0}) return {};
  if (auto numbers = numbers_of(elements(op.input(slot)))) return *std::move(numbers);
  throw NearMiss("depends on '{}', whose values vary", op.input_name(slot));
}

Dims Traced::resized(Dims dims, const std::optional<Rows>& rows) const {
  if (rows) dims[rows->axis] = per_row(dims[rows->axis]) * new_batch();
  return dims;
}

std::vector<Rows> Traced::after_reshape(const Dims& from, const Rows& rows, const Dims& to) const {
  const Dim before = elements_before(from, rows);
  std::vector<Rows> places;
  Dim passed = 1;
  for (std::size_t axis = 0; axis < to.size(); passed = passed * to[axis++]) {
    const Dim outer = exact_div(before, passed);
    const bool fits = exact_div(to[axis], outer * batch()).is_known() || (outer.is(1) && batch() == 1);
    if (outer.is_known() && fits) places.push_back({axis, outer});
  }
  // An axis of its own is best. On the border of two others, it goes with heads, but not with features.
  const auto is_alone = [&](const Rows& place) { return to[place.axis].is(batch()); };
  if (places.size() == 2 && places.back().axis + 1 < to.size()) std::ranges::reverse(places);
  std::ranges::stable_partition(places, is_alone);
  const bool is_certain = !rows.is_guess && std::ranges::count_if(places, is_alone) == 1;
  for (Rows& place : places) place.is_guess = batch() == 1 && !(is_certain && is_alone(place));
  return places;
}

Dim elements_before(const Dims& dims, const Rows& rows) {
  return product(std::span(dims).first(rows.axis)) * rows.outer;
}

}  // namespace graphlens::onnx::passes
