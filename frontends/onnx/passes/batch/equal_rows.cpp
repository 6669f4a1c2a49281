#include "frontends/onnx/passes/batch/equal_rows.h"

#include <algorithm>
#include <map>

#include "frontends/onnx/passes/batch/lanes.h"

namespace graphlens::onnx::passes {
namespace {

using PlacedValues = std::vector<std::pair<ValueId, Rows>>;

/// The inputs whose rows must be equal for those of the output to be. Nothing if that would not be enough.
std::optional<PlacedValues> rows_behind(const Traced& traced, const Op& op, ValueId output,
                                        const Rows& rows) {
  if (op.is("ConstantOfShape")) return PlacedValues();
  if (op.is("Tile") && traced.dims(op.input(0)).at(rows.axis).is(1)) return PlacedValues();
  if (only_reshapes(op)) {
    const auto places = traced.after_reshape(traced.dims(output), rows, traced.dims(op.input(0)));
    return places.empty() ? std::nullopt : std::optional(PlacedValues{{op.input(0), places.front()}});
  }
  const std::size_t output_slot = op.rewriter().index().outputs(op.id()).position_of(output);
  for (const Lane& lane : lanes_of(traced, op)) {
    if (lane.output_axis(output_slot) != rows.axis) continue;
    PlacedValues inputs;
    for (const auto& [slot, axis] : lane.inputs) {
      if (op.has_input(slot) && axis >= 0 && !traced.dims(op.input(slot)).at(axis).is(1))
        inputs.emplace_back(op.input(slot), Rows{static_cast<std::size_t>(axis), rows.outer});
    }
    return inputs;
  }
  return std::nullopt;
}

}  // namespace

std::optional<Array> only_row(const Array& array, const Rows& rows, std::int64_t batch) {
  if (!rows.outer.is_number()) return std::nullopt;
  Integers dims = array.dims();
  dims[rows.axis] /= batch;
  Array row(array.dtype(), dims);
  const std::size_t runs = count_of(std::span(dims).first(rows.axis)) * rows.outer.number();
  for (std::size_t run = 0; run < runs; ++run) {
    const std::size_t length = row.size() / runs;
    const std::size_t bytes = row.raw().size() / runs;
    row.copy(run * length, array, run * batch * length, length);
    for (std::int64_t other = 1; other < batch; ++other) {
      if (array.raw().compare(((run * batch) + other) * bytes, bytes, row.raw(), run * bytes, bytes) != 0)
        return std::nullopt;
    }
  }
  return row;
}

bool has_equal_rows(Rewriter& rewriter, const Traced& traced, ValueId value, const Rows& rows) try {
  std::map<ValueId, Rows> seen;
  for (PlacedValues waiting{{value, rows}}; !waiting.empty();) {
    const auto [next, place] = waiting.back();
    waiting.pop_back();
    if (const auto [known, is_new] = seen.emplace(next, place); !is_new && known->second.lies_as(place))
      continue;
    if (const Tensor* tensor = rewriter.constant(next)) {
      if (!only_row(array_of(rewriter.model(), *tensor), place, traced.batch())) return false;
      continue;
    }
    const NodeId producer = rewriter.index()[next].producer;
    const Op op = producer ? Op::standard(rewriter, producer) : Op();
    const auto inputs = op ? rows_behind(traced, op, next, place) : std::nullopt;
    if (!inputs) return false;
    waiting.append_range(*inputs);
  }
  return true;
} catch (const NearMiss&) {
  return false;
}

}  // namespace graphlens::onnx::passes
