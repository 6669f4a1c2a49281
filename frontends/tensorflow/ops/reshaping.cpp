#include <algorithm>
#include <array>
#include <utility>

#include "frontends/tensorflow/ops/rules.h"

namespace graphlens::tensorflow {
namespace {

void infer_reshape(OpContext& op) {
  if (op.shape(1) && op.shape(1)->size() > 1) require_rank(op, 1, 1);
  ops::reshape(op, from_input(op, 1), /*zero_copies_axis=*/false);
}

void infer_squeeze(OpContext& op) {
  const Argument axes = from_attribute(op, "squeeze_dims");
  ops::squeeze(op, axes.values == Dims() ? Argument() : axes);
}

void infer_expand_dims(OpContext& op) {
  require_single(op, 1);
  ops::unsqueeze(op, {.is_given = true, .values = Dims{op.scalar(1)}, .slot = 1});
}

void infer_transpose(OpContext& op) {
  require_rank(op, 1, 1);
  // TensorFlow takes a scalar whatever the order.
  has_rank(op, 0, 0) ? ops::same_shape(op) : ops::transpose(op, from_input(op, 1));
}

/// What a matrix of `count` rows says to add, or to crop, before and after each axis.
std::array<Dims, 2> margins_in(const OpContext& op, std::size_t slot, std::size_t count) {
  require_rank(op, slot, 2);
  require_size(op, {slot, 0}, static_cast<std::int64_t>(count), "one row for each axis");
  require_size(op, {slot, 1}, 2, "before and after");
  const Dims amounts = graphlens::sizes_in(op, from_input(op, slot)).value_or(Dims(2 * count));
  std::array<Dims, 2> margins;
  for (std::size_t i = 0; i < amounts.size(); ++i) margins[i % 2].push_back(amounts[i]);
  return margins;
}

void infer_pad(OpContext& op) {
  const Dim rank = op.shape(0)                                      ? std::ssize(*op.shape(0))
                   : small_shape(op.shape(1)) && op.dim(1, 1).is(2) ? op.dim(1, 0)
                                                                    : Dim();
  if (!rank.is_number()) return;
  const auto [before, after] = margins_in(op, 1, static_cast<std::size_t>(rank.number()));
  using enum ops::PadMode;
  const std::string_view mode = op.schema().name == "MirrorPad" ? op.string("mode", "") : "";
  ops::pad(op, before, after, mode.empty() ? constant : mode == "REFLECT" ? reflect : symmetric);
}

void infer_space_and_depth(OpContext& op) {
  const std::string_view layout = op.string("data_format", "NHWC");
  if (layout.size() == 4)
    ops::space_to_depth(op, op.integer("block_size", 1), layout.find('C'),
                        op.schema().name == "DepthToSpace");
}

void infer_space_and_batch(OpContext& op) {
  const auto block_size = op.integer("block_size");
  const Shape blocks = op.input_count() == 2 ? Dims(2, block_size.value_or(1)) : sizes_in(op, 1);
  Shape dims = op.input_count() == 2 ? dims_at_rank(op, 0, 4) : op.shape(0);
  if (!dims || !blocks) return;
  require_rank_at_least(op, 0, blocks->size() + 1);
  const auto [before, after] = margins_in(op, op.input_count() - 1, blocks->size());
  const bool to_batch = op.schema().name.starts_with("Space");
  for (std::size_t axis = 1; axis <= blocks->size(); ++axis) {
    Dim& size = (*dims)[axis];
    const Dim& block = (*blocks)[axis - 1];
    const Dim margin = before[axis - 1] + after[axis - 1];
    size = to_batch ? divide_evenly(op, {0, static_cast<std::int64_t>(axis)}, size + margin, block, "blocks")
                    : (size * block) - margin;
    op.require({at_most(0, size)}, Cause::too_short, {Blame::dim(0, axis)},
               [&] { return fmt::format("crops more than axis {} of {} holds", axis, op.show(0)); });
  }
  dims->front() = to_batch ? dims->front() * product(*blocks)
                           : divide_evenly(op, {0, 0}, dims->front(), product(*blocks), "blocks");
  op.set_shape(0, std::move(dims));
}

void require_lists(const OpContext& op, std::size_t count) {
  for (std::size_t slot = 1; slot <= count; ++slot) require_rank(op, slot, 1);
  require_same_shape(op, 1, count);
}

void infer_strided_slice(OpContext& op) {
  require_lists(op, 3);
  ops::strided_slice(op, from_input(op, 1), from_input(op, 2), from_input(op, 3));
}

void infer_slice(OpContext& op) {
  require_lists(op, 2);
  ops::take_block(op, from_input(op, 1), from_input(op, 2));
}

void infer_concat(OpContext& op) {
  const bool axis_is_last = op.schema().name == "ConcatV2";
  const auto count = static_cast<std::size_t>(op.integer("N", 0));
  const std::size_t axis = axis_is_last ? count : 0;
  require_rank(op, axis, 0);
  ops::concat(op, {axis_is_last ? 0UZ : 1UZ, count}, from_input(op, axis));
}

}  // namespace

std::span<const Binding> reshaping_rules() {
  static constexpr auto rules = std::to_array<Binding>({
      {"QuantizedReshape Reshape", infer_reshape},
      {"Squeeze", infer_squeeze},
      {"ExpandDims", infer_expand_dims},
      {"ConjugateTranspose Transpose", infer_transpose},
      {"ReverseV2", [](OpContext& op) { ops::reverse(op, from_input(op, 1)); }},
      {"Tile", [](OpContext& op) { ops::tile(op, {true, sizes_in(op, 1), {}, 1}); }},
      {"BroadcastTo",
       [](OpContext& op) { ops::expand(op, {true, sizes_in(op, 1), {}, 1}, /*is_one_way=*/true); }},
      {"MirrorPad Pad PadV2", infer_pad},
      {"DepthToSpace SpaceToDepth", infer_space_and_depth},
      {"BatchToSpace BatchToSpaceND SpaceToBatch SpaceToBatchND", infer_space_and_batch},
      {"StridedSlice", infer_strided_slice},
      {"Slice", infer_slice},
      {"Split", [](OpContext& op) { ops::split(op, {.data = 1, .axis = from_input(op, 0)}); }},
      {"SplitV",
       [](OpContext& op) {
         ops::split(op, {.axis = from_input(op, 2), .sizes = from_input(op, 1), .has_rest = true});
       }},
      {"Unpack", [](OpContext& op) { ops::unstack(op, from_attribute(op, "axis", 0)); }},
      {"Pack", [](OpContext& op) { ops::stack(op, from_attribute(op, "axis", 0)); }},
      {"Concat ConcatV2 QuantizedConcat", infer_concat},
  });
  return rules;
}

}  // namespace graphlens::tensorflow
