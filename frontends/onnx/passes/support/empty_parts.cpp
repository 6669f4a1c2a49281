#include "frontends/onnx/passes/support/empty_parts.h"

#include <algorithm>
#include <ranges>

#include "core/index/labels.h"
#include "core/passes/op.h"

namespace graphlens::onnx::passes {
namespace {

void drop_misfits_of(const Op& concat) {
  const auto is_empty = [&](std::size_t slot) {
    return std::ranges::contains(concat.input_type(slot).shape.value_or(Dims()), Dim(0));
  };
  const auto misfits = [&](std::size_t slot, std::size_t other) {
    const Shape& own = concat.input_type(slot).shape;
    Shape others = concat.input_type(other).shape;
    if (!others || others->size() != own->size()) return false;
    (*others)[axis_in(concat.integer("axis", 1), own->size())] = Dim();
    return shapes_conflict(Type::tensor(DType::unknown, own), Type::tensor(DType::unknown, others));
  };
  const auto slots = std::views::iota(0UZ, concat.inputs().size());
  const auto is_full = [&](std::size_t slot) {
    const Shape& shape = concat.input_type(slot).shape;
    return shape && std::ranges::all_of(*shape, [](const Dim& dim) { return provably_less(0, dim); });
  };
  std::vector<Name> kept;
  for (const std::size_t slot : slots) {
    if (!is_empty(slot) ||
        std::ranges::none_of(slots, [&](std::size_t other) { return misfits(slot, other); })) {
      kept.push_back(concat.input_name(slot));
      continue;
    }
    const Dims& dims = *concat.input_type(slot).shape;
    if (dims[axis_in(concat.integer("axis", 1), dims.size())].is(0) && std::ranges::any_of(slots, is_full))
      continue;
    throw Refusal(fmt::format("at these shapes, {} joins the empty '{}' {} to a part of other sizes, which "
                              "runtimes refuse to load",
                              describe(concat.node()), concat.input_name(slot), to_string(dims)),
                  concat.id());
  }
  if (kept.size() < concat.inputs().size()) concat.edit().inputs = std::move(kept);
}

}  // namespace

void drop_misfitting_parts(Rewriter& rewriter) { for_each_op(rewriter, {"Concat"}, drop_misfits_of); }

}  // namespace graphlens::onnx::passes
