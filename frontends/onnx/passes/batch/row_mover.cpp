#include "frontends/onnx/passes/batch/row_mover.h"

#include <algorithm>
#include <ranges>

namespace graphlens::onnx::passes {

bool looks_traced(const Dims& from, const Dims& target, const Dims& to) {
  return !from.empty() && from.front().is_symbolic() && std::ranges::contains(target, Dim(-1)) &&
         provably_less(0, target.front()) && !std::ranges::contains(to, from.front());
}

void RowMover::note(const Operand& value) {
  for (const auto [axis, dim] : std::views::enumerate(new_dims(value))) {
    if (dim.is_symbolic() && !std::ranges::contains(sources, dim, &SizeSource::size))
      sources.push_back({dim, value.name, axis});
  }
}

Name RowMover::list(const Integers& values) {
  Name& name = lists_[values];
  if (name.empty())
    name = rewriter_->add_constant(main_graph, "sizes", tensor_of(*rewriter_, Array::of(values)));
  return name;
}

Name RowMover::read(SizeSource& source) {
  if (source.read.empty())
    source.read = add("Gather", {add("Shape", {source.value}).output(), list({source.axis})}).output();
  return source.read;
}

std::vector<RowMover::SizeSource*> RowMover::take_factors(Dim& dim) {
  std::vector<SizeSource*> factors;
  while (!dim.is_number()) {
    auto source = std::ranges::find_if(
        sources, [&](const SizeSource& each) { return exact_div(dim, each.size).is_number(); });
    if (source == sources.end()) {
      source = std::ranges::find_if(
          sources, [&](const SizeSource& each) { return exact_div(dim, each.size).is_known(); });
    }
    if (source == sources.end()) break;
    factors.push_back(&*source);
    dim = exact_div(dim, source->size);
  }
  return factors;
}

Name RowMover::size(const Dim& dim) {
  Dim rest = dim;
  const std::vector<SizeSource*> factors = take_factors(rest);
  if (!rest.is_number()) throw NearMiss("needs the size {}, which cannot be read from any value", dim);
  Name made;
  const auto multiply = [&](Name factor) {
    made = made.empty() ? factor : add("Mul", {made, factor}).output();
  };
  for (SizeSource* factor : factors) multiply(read(*factor));
  if (made.empty() || !rest.is(1)) multiply(list({rest.number()}));
  return made;
}

Name RowMover::sizes(const Dims& dims) {
  if (const auto numbers = numbers_of(dims)) return list(*numbers);
  std::vector<Name> parts;
  const auto are_numbers = [](const Dim& a, const Dim& b) { return a.is_number() && b.is_number(); };
  for (const auto run : std::views::chunk_by(dims, are_numbers))
    parts.push_back(run.front().is_number() ? list(*numbers_of(run)) : size(run.front()));
  return parts.size() == 1 ? parts.front() : add("Concat", std::move(parts)).set_integer("axis", 0).output();
}

Name RowMover::target(const Dims& from, Dims to) {
  if (std::ranges::contains(to, Dim(0))) throw NearMiss("reshapes an empty tensor");
  Dims written = to;
  for (std::size_t axis = 0; axis < to.size(); ++axis) {
    if (to[axis].is_number()) continue;
    // With 0, a size that changes later makes the run fail, where -1 would mix the rows.
    if (to[axis].is_known() && axis < from.size() && from[axis] == to[axis]) {
      written[axis] = 0;
      continue;
    }
    Dim rest = to[axis];
    take_factors(rest);
    if (!rest.is_number()) written[axis] = -1;
  }
  const auto unread = std::ranges::count(written, Dim(-1));
  if (unread > 1) throw NearMiss("gives a result whose sizes are not known");
  if (unread == 0 && std::ranges::count_if(written, &Dim::is_symbolic) == 1)
    *std::ranges::find_if(written, &Dim::is_symbolic) = -1;
  const bool is_spelled_out = looks_traced(from, written, to) && std::ranges::all_of(to, &Dim::is_known);
  return sizes(is_spelled_out ? to : written);
}

Name RowMover::reshape(Name value, const Dims& from, const Dims& to) {
  return provably_same(std::span(from), std::span(to)) ? value
                                                       : add("Reshape", {value, target(from, to)}).output();
}

Operand RowMover::move(const Operand& value, const Dims& dims, const Rows& to) {
  const Dim before = elements_before(value.dims, *value.rows);
  const Dim after = elements_before(dims, to);
  Name name = value.name;
  Dims now = new_dims(value);
  if (!provably_equal(before, after)) {
    const bool goes_inward = exact_div(after, before).is_known();
    if (!goes_inward && !exact_div(before, after).is_known()) {
      if (!before.is_known() || !after.is_known()) throw NearMiss("reads a value whose sizes are not known");
      return move(move(value, value.dims, {}), dims, to);
    }
    // The rows change places with all that lies between where they are and where they go.
    const Dim& first = goes_inward ? before : after;
    const Dim& second = goes_inward ? after : before;
    Dims parts{first, traced_->new_batch(), exact_div(second, first), exact_div(product(dims), second)};
    if (!goes_inward) std::swap(parts[1], parts[2]);
    Integers perm{0, 2, 1, 3};
    if (first.is(1)) {
      parts.erase(parts.begin());
      perm = {1, 0, 2};
    }
    name = add("Transpose", {reshape(name, now, parts)}).set_integers("perm", perm).output();
    now.clear();
    for (const std::int64_t axis : perm) now.push_back(parts[axis]);
  }
  return {reshape(name, now, traced_->resized(dims, to)), dims, to};
}

Operand RowMover::first_row(const Operand& value, const Rows& rows) {
  const auto axis = static_cast<std::int64_t>(rows.axis);
  const auto first_along = [&](Name name, std::int64_t along) {
    return add("Gather", {name, list({0})}).set_integer("axis", along).output();
  };
  Operand row{.dims = value.dims};
  row.dims[axis] = traced_->per_row(value.dims[axis]);
  if (row.dims[axis].is(1)) {
    row.name = first_along(value.name, axis);
    return row;
  }
  const Dim before = elements_before(value.dims, rows);
  Dims parts{before, traced_->batch(), exact_div(product(row.dims), before)};
  const Name first = first_along(reshape(value.name, value.dims, parts), 1);
  parts[1] = 1;
  row.name = reshape(first, parts, row.dims);
  return row;
}

Operand RowMover::repeat(const Operand& value, const Rows& to, const Dim& size) {
  const auto axis = static_cast<std::ptrdiff_t>(to.axis);
  const Dims from = new_dims(value);
  Operand result{.dims = value.dims, .rows = to};
  result.dims[axis] = size;
  const Dims whole{to.outer, traced_->new_batch(), exact_div(traced_->per_row(size), to.outer)};
  // The axis is taken apart, as far as it has parts, and broadcast.
  Dims parts(from.begin(), from.begin() + axis);
  Dims factors(to.axis, 1);
  Dims expanded = parts;
  for (std::size_t part = 0; part < whole.size(); ++part) {
    if (whole[part].is(1) && part != 1) continue;
    const bool is_there = part == 1 ? value.rows.has_value() : !value.dims[axis].is(1);
    parts.push_back(is_there ? whole[part] : Dim(1));
    factors.push_back(is_there ? Dim(1) : whole[part]);
    expanded.push_back(whole[part]);
  }
  const auto rest = std::span(from).subspan(to.axis + 1);
  parts.append_range(rest);
  expanded.append_range(rest);
  factors.resize(parts.size(), 1);
  const Name made = add("Expand", {reshape(value.name, from, parts), sizes(factors)}).output();
  result.name = reshape(made, expanded, new_dims(result));
  return result;
}

Name RowMover::offset_indices(const Operand& indices, const Dims& extents, std::size_t place) {
  const Dims dims = new_dims(indices);
  const Dim tuple = std::ssize(extents);
  const Dims parts{traced_->new_batch(), exact_div(product(indices.dims), tuple * traced_->batch()), tuple};
  const auto scalar = [&](std::int64_t value) {
    const Array array = Array::filled(DType::int64, {}, static_cast<double>(value));
    return rewriter_->add_constant(main_graph, "size", tensor_of(*rewriter_, array));
  };
  const Name count = add("Gather", {sizes({traced_->new_batch()}), scalar(0)}).output();
  const Name rows = add("Range", {scalar(0), count, scalar(1)}).output();
  Dims steps(extents.size(), 0);
  steps[place] = extents[place];
  const Name starts =
      add("Mul", {reshape(rows, {traced_->new_batch()}, {traced_->new_batch(), 1, 1}), sizes(steps)})
          .output();
  // A negative index counts from the end of its own row.
  const Name within = add("Mod", {reshape(indices.name, dims, parts), sizes(extents)}).output();
  return reshape(add("Add", {within, starts}).output(), parts, dims);
}

}  // namespace graphlens::onnx::passes
