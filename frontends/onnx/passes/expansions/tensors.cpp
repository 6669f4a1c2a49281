#include <algorithm>

#include "frontends/onnx/passes/expansions/builder.h"
#include "frontends/onnx/passes/expansions/expansions.h"

namespace graphlens::onnx::passes {
namespace {

void expand_size(const Op& node) {
  Builder make(node);
  make.finish(
      make.add("ReduceProd", {make("Shape", {node.input_name(0)})}).set_integer("keepdims", 0).output());
}

void expand_gemm(const Op& node) {
  if ((node.integer("transA", 0) != 0 && rank_of(node, 0) != 2) ||
      (!is_float(dtype_of(node, 0)) && (node.real("alpha", 1) != 1 || node.real("beta", 1) != 1)))
    return;
  Builder make(node);
  const auto operand = [&](std::size_t slot, std::string_view flag) {
    return node.integer(flag, 0) != 0 ? make.transpose(node.input_name(slot), {1, 0}) : node.input_name(slot);
  };
  const auto times = [&](Name x, std::string_view factor) {
    return node.real(factor, 1) == 1 ? x : make("Mul", {x, make.number(x, node.real(factor, 1))});
  };
  const Name product = times(make("MatMul", {operand(0, "transA"), operand(1, "transB")}), "alpha");
  const bool has_addend = node.has_input(2) && node.real("beta", 1) != 0;
  make.finish(has_addend ? make("Add", {product, times(node.input_name(2), "beta")}) : product);
}

void expand_blocks(const Op& node) {
  Builder make(node);
  const Name block = make.list({node.integer("blocksize", 1)});
  const Name area = make.arithmetic("Mul", block, block);
  const bool to_space = node.is("DepthToSpace");
  const Name batch = make.list({0});
  const Name channels = make.arithmetic(to_space ? "Div" : "Mul", make.size(0, 1), area);
  const Name height = make.arithmetic(to_space ? "Mul" : "Div", make.size(0, 2), block);
  const Name width = make.arithmetic(to_space ? "Mul" : "Div", make.size(0, 3), block);
  const bool has_channels_first = node.text("mode", "DCR") == "CRD";

  std::vector<Name> parts{batch, make.size(0, 1), height, block, width, block};
  Integers perm = has_channels_first ? Integers{0, 1, 3, 5, 2, 4} : Integers{0, 3, 5, 1, 2, 4};
  if (to_space) {
    parts = {batch, block, block, block, make.size(0, 2), make.size(0, 3)};
    parts[has_channels_first ? 1 : 3] = channels;
    perm = has_channels_first ? Integers{0, 1, 4, 2, 5, 3} : Integers{0, 3, 4, 1, 5, 2};
  }
  const Name moved = make.transpose(make("Reshape", {node.input_name(0), make.concat(parts, 0)}), perm);
  make.finish(make("Reshape", {moved, make.concat({batch, channels, height, width}, 0)}));
}

void expand_split(const Op& node) {
  const std::size_t axis = axis_in(node.integer("axis", 0), rank_of(node, 0));
  Builder make(node);
  std::vector<Name> parts;
  std::int64_t start = 0;
  for (const std::int64_t size : part_sizes(node, axis)) {
    parts.push_back(make.slice(node.input_name(0), static_cast<std::int64_t>(axis), start, start + size));
    start += size;
  }
  make.finish(parts);
}

void expand_trilu(const Op& node) {
  Builder make(node);
  Name limit = make.unsqueeze(make.positions(0, -2), {1});
  Name place = make.positions(0, -1);
  if (node.has_input(1)) {
    // The diagonal's number is compared and not added, since it may be the largest integer.
    place = make("Sub", {place, limit});
    limit = node.input_name(1);
  }
  const Name is_cut = make(node.integer("upper", 1) != 0 ? "Less" : "Greater", {place, limit});
  make.finish(make("Where", {is_cut, make.number(dtype_of(node, 0), 0), node.input_name(0)}));
}

void expand_one_hot(const Op& node) {
  // Before opset 11, runtimes differ on a negative index.
  if (node.rewriter().opset_version(node.id()) < 11) return;
  Builder make(node);
  const std::size_t rank = rank_of(node, 0) + 1;
  const std::size_t axis = axis_in(node.integer("axis", -1), rank);
  const std::optional<double> known = node.scalar(1);
  const Name depth = known ? make.list({static_cast<std::int64_t>(*known)})
                           : make.reshape(make.cast(node.input_name(1), DType::int64), {1});
  const Name classes = make.unsqueeze(make.count_to(depth), axes_between(1, rank - axis));
  const Name indices =
      make.unsqueeze(make.cast(node.input_name(0), DType::int64), axes_between(axis, axis + 1));
  const Name from_start = make("Equal", {indices, classes});
  const Name is_hot = make("Or", {from_start, make("Equal", {make("Add", {indices, depth}), classes})});
  make.finish(make.gather(node.input_name(2), make.cast(is_hot, DType::int64), 0));
}

/// The last extreme is the first from the other end.
void expand_last_index(const Op& node) {
  if (node.integer("select_last_index", 0) == 0) return;
  Builder make(node);
  const auto axis = static_cast<std::int64_t>(axis_in(node.integer("axis", 0), rank_of(node, 0)));
  const Name reversed = make.reverse(node.input_name(0), axis);
  const Name first = make.again({reversed}).erase("select_last_index").output();
  const Name last = make.arithmetic("Sub", make.size(0, axis), make.list({1}));
  const Integers* known = make.numbers(last);
  make.finish(make("Sub", {known != nullptr ? make.number(DType::int64, static_cast<double>(known->front()))
                                            : make.squeeze(last, {0}),
                           first}));
}

/// Turns the order of numbers round, and back. For integers that is -1 - x, which cannot overflow.
Name mirrored(Builder& make, Name x) {
  return is_float(make.dtype(x)) ? make("Neg", {x}) : make("Sub", {make.number(x, -1), x});
}

/// The smallest are the largest of the mirrored.
void expand_smallest(const Op& node) {
  const DType dtype = dtype_of(node, 0);
  if (!is_float(dtype) && !is_signed_integer(dtype)) return;
  Builder make(node);
  if (node.is("ArgMin")) {
    make.finish(make.again({mirrored(make, node.input_name(0))}).set_op("ArgMax").output());
  } else if (node.integer("largest", 1) == 0) {
    std::vector<Name> results =
        make.again({mirrored(make, node.input_name(0)), node.input_name(1)}).erase("largest").outputs;
    if (!results.front().empty()) results.front() = mirrored(make, results.front());
    make.finish(results);
  }
}

/// Puts the positions along the batch axes in front of each tuple of indices.
void expand_batch_dims(const Op& node) {
  const auto count = static_cast<std::size_t>(node.integer("batch_dims", 0));
  if (count == 0) return;
  Builder make(node);
  const std::size_t rank = rank_of(node, 1);
  const auto last = static_cast<std::int64_t>(rank) - 1;
  const Name indices = node.input_name(1);
  const Name zeros = make("Mul", {make.slice(indices, last, 0, 1), make.number(indices, 0)});
  std::vector<Name> columns;
  for (std::size_t axis = 0; axis < count; ++axis) {
    const Name positions = make.cast(make.positions(1, static_cast<std::int64_t>(axis)), dtype_of(node, 1));
    columns.push_back(make("Add", {zeros, make.unsqueeze(positions, axes_between(1, rank - axis))}));
  }
  columns.push_back(indices);
  make.finish(make.again({node.input_name(0), make.concat(columns, last)}).erase("batch_dims").output());
}

/// The position that a Pad of this mode copies, on an axis of that size.
std::int64_t source_of_padding(std::string_view mode, std::int64_t position, std::int64_t size) {
  if (mode == "edge" || size == 1) return std::clamp<std::int64_t>(position, 0, size - 1);
  const std::int64_t period = mode == "wrap" ? size : 2 * (size - 1);
  const std::int64_t phase = ((position % period) + period) % period;
  return phase < size ? phase : period - phase;
}

/// A Gather for each axis that is padded with copies.
void expand_copying_pad(const Op& node) {
  constexpr std::int64_t most_positions = 1 << 20;
  const std::string_view mode = node.text("mode", "constant");
  const Integers pads = node.list("pads", 1).value_or(Integers());
  if (mode == "constant" || pads.empty() || node.has_input(3) || std::ranges::min(pads) < 0) return;
  Builder make(node);
  Name x = node.input_name(0);
  for (const std::int64_t axis : axes_between(0, pads.size() / 2)) {
    const std::int64_t before = pads[static_cast<std::size_t>(axis)];
    const std::int64_t after = pads[static_cast<std::size_t>(axis) + (pads.size() / 2)];
    if (before == 0 && after == 0) continue;
    const std::int64_t size = size_of(node, 0, axis);
    if (size == 0 || std::max({before, size, after}) > most_positions) return;
    Integers sources;
    for (std::int64_t at = -before; at < size + after; ++at)
      sources.push_back(source_of_padding(mode, at, size));
    x = make.gather(x, make.list(sources), axis);
  }
  make.finish(x);
}

}  // namespace

void expand_partial_shape(const Op& node) {
  if (node.attribute("end") == nullptr && node.integer("start", 0) == 0) return;
  Builder make(node);
  make.finish(make.slice(make("Shape", {node.input_name(0)}), 0, node.integer("start", 0),
                         node.integer("end", Builder::to_the_end)));
}

std::vector<Expansion> tensor_expansions() {
  return {{{"ArgMax", "ArgMin"}, expand_last_index},
          {{"DepthToSpace", "SpaceToDepth"}, expand_blocks},
          {{"GatherND"}, expand_batch_dims},
          {{"Gemm"}, expand_gemm},
          {{"OneHot"}, expand_one_hot},
          {{"Pad"}, expand_copying_pad},
          {{"Size"}, expand_size},
          {{"Split"}, expand_split},
          {{"ArgMin", "TopK"}, expand_smallest},
          {{"Trilu"}, expand_trilu}};
}

}  // namespace graphlens::onnx::passes
