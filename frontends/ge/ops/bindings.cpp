#include "frontends/ge/ops/bindings.h"

#include <algorithm>
#include <array>
#include <utility>

#include "core/ops/kinds.h"

namespace graphlens::ge {
namespace {

using ops::Window;

/// That of the port if it names axes, as "NHWC" does, and else `otherwise`.
std::string_view layout_of(const OpContext& op, std::size_t slot, std::string_view otherwise) {
  const auto ports = op.node().details->input_ports;
  const std::string_view layout =
      (slot < ports.size() ? ports[slot].type.layout : op.input(slot).type.layout).text();
  return layout.size() == 4 ? layout : otherwise;
}

/// An attribute with a number for each axis of an image; all ones if it is left out.
std::optional<Numbers> per_axis(const OpContext& op, std::string_view name) {
  Numbers numbers = op.integers(name).value_or(Numbers(4, 1));
  return numbers.size() == 4 && std::ranges::min(numbers) > 0 ? std::optional(numbers) : std::nullopt;
}

/// Over the height and the width. Pads are those of the top, the bottom, the left and the right.
std::optional<Window> window_over(const OpContext& op, std::string_view layout, const Dims& kernel,
                                  std::string_view kernel_layout) {
  const auto strides = per_axis(op, "strides");
  const auto dilations = per_axis(op, "dilations");
  // A graph from ONNX has `auto_pad`.
  const std::string_view auto_pad = op.string("auto_pad", "NOTSET");
  const std::string_view padding =
      auto_pad.empty() || auto_pad == "NOTSET" ? op.string("padding", "") : auto_pad;
  const Numbers pads = padding == "VALID" ? Numbers(4) : op.integers("pads").value_or(Numbers(4));
  const auto names_axes = [](std::string_view letters) {
    return std::ranges::is_permutation(letters, std::string_view("NCHW"));
  };
  if (!strides || !dilations || pads.size() != 4 || !names_axes(layout) || !names_axes(kernel_layout))
    return std::nullopt;
  // A graph from TensorFlow has pads of -1 until they are worked out.
  Window window{.padding = padding.starts_with("SAME") || std::ranges::max(pads) < 0
                               ? Window::Padding::same
                               : Window::Padding::given};
  for (const std::size_t i : {0UZ, 1UZ}) {
    const char letter = i == 0 ? 'H' : 'W';
    const std::size_t axis = layout.find(letter);
    window.axes.push_back({axis, kernel[kernel_layout.find(letter)], (*strides)[axis], (*dilations)[axis],
                           pads[2 * i], pads[(2 * i) + 1]});
  }
  return window;
}

void convolution(OpContext& op) {
  const std::string_view layout = layout_of(op, 0, op.string("data_format", "NHWC"));
  const std::string_view filter = layout_of(op, 1, "");
  const auto window = window_over(op, layout, dims_at_rank(op, 1, 4), filter);
  if (!window) return;
  const auto axis = [](std::string_view letters, char letter) {
    return static_cast<std::int64_t>(letters.find(letter));
  };
  // A depthwise filter may also be stored as that of a convolution with one group for each channel.
  const bool is_depthwise = op.schema().name == "DepthwiseConv2D" && !op.dim(1, axis(filter, 'C')).is(1);
  op.set_shape(0, ops::convolve(op,
                                {.channel_axis = axis(layout, 'C'),
                                 .inputs_axis = axis(filter, 'C'),
                                 .outputs_axis = axis(filter, 'N'),
                                 .is_depthwise = is_depthwise},
                                window));
}

void pool(OpContext& op) {
  const std::string_view layout = op.string("data_format", "NHWC");
  const auto sizes = layout_of(op, 0, layout) == layout ? per_axis(op, "ksize") : std::nullopt;
  const auto window = sizes ? window_over(op, layout, {std::from_range, *sizes}, layout) : std::nullopt;
  if (window) op.set_shape(0, ops::slide(op, 0, 4, *window));
}

/// Caffe's, which rounds up unless `ceil_mode` is 1.
void caffe_pool(OpContext& op) {
  const std::string_view layout = layout_of(op, 0, "NCHW");
  const Numbers sizes = op.integers("window").value_or(Numbers{1, 1});
  const Numbers strides = op.integers("stride").value_or(Numbers{1, 1});
  const Numbers pads = op.integers("pad").value_or(Numbers(4));
  if (!layout.contains("HW") || sizes.size() != 2 || strides.size() != 2 || pads.size() != 4 ||
      std::ranges::min(strides) < 1)
    return;
  Window window{.rounding = op.integer("ceil_mode", 0) == 0 ? Window::Rounding::up : Window::Rounding::down};
  for (const std::size_t i : {0UZ, 1UZ}) {
    const std::size_t axis = layout.find('H') + i;
    window.axes.push_back(
        op.flag("global_pooling")
            ? ops::WindowAxis{axis, op.dim(0, static_cast<std::int64_t>(axis))}
            : ops::WindowAxis{axis, sizes[i], strides[i], 1, pads[2 * i], pads[(2 * i) + 1]});
  }
  op.set_shape(0, ops::slide(op, 0, 4, window));
}

void matrix_product(OpContext& op) {
  op.set_shape(0, ops::matmul(op, {0, 1, op.flag("transpose_x1") || op.flag("adj_x1"),
                                   op.flag("transpose_x2") || op.flag("adj_x2")}));
}

void reshape(OpContext& op) {
  const Argument target = from_input(op, 1);
  // What a 0 means depends on the framework that the graph came from.
  const bool has_zero = target.values && std::ranges::contains(*target.values, Dim(0));
  if (op.integer("axis", 0) == 0 && op.integer("num_axes", -1) == -1 && !has_zero)
    ops::reshape(op, target, false);
}

void squeeze(OpContext& op) {
  const Argument axes = from_attribute(op, "axis");
  ops::squeeze(op, axes.values == Dims() ? Argument() : axes);
}

void reduce(OpContext& op) {
  const Argument axes = from_either(op, "axes", 1);
  // Releases differ on whether no axes mean all of them.
  if (axes.is_given && axes.values != Dims()) ops::reduce(op, {axes, op.flag("keep_dims"), true});
}

void concat(OpContext& op) {
  const std::size_t count = op.input_count();
  if (op.schema().name.ends_with('D')) {
    ops::concat(op, {0, count}, from_attribute(op, "concat_dim"));
  } else if (count > 1) {
    const bool axis_is_last = op.schema().name == "ConcatV2";
    ops::concat(op, {axis_is_last ? 0UZ : 1UZ, count - 1}, from_input(op, axis_is_last ? count - 1 : 0));
  }
}

void pad(OpContext& op) {
  const Shape amounts = from_input(op, 1).values;
  if (!amounts || amounts->size() % 2 != 0) return;
  std::array<Dims, 2> sides;
  for (std::size_t i = 0; i < amounts->size(); ++i) sides[i % 2].push_back((*amounts)[i]);
  ops::pad(op, sides[0], sides[1], ops::PadMode::constant);
}

void gather(OpContext& op) {
  if (op.integer("batch_dims", 0) == 0)
    ops::gather(op, op.shape(0), op.has_input(2) ? from_input(op, 2) : Argument{true, Dims{0}}, 0,
                ops::Indices::unchecked);
}

// An op whose name ends in D has attributes in the place of constant inputs.
constexpr auto bindings = std::to_array<ops::Binding>({
    {"ArgMaxD ArgMaxV2", [](OpContext& op) { ops::arg_reduce(op, from_either(op, "dimension", 1), false); }},
    {"AvgPool MaxPool", pool},
    {"BatchMatMul BatchMatMulV2 MatMul MatMulV2", matrix_product},
    {"Concat ConcatD ConcatV2 ConcatV2D", concat},
    {"Conv2D DepthwiseConv2D", convolution},
    {"Conv2DBackpropInputD",
     [](OpContext& op) { op.set_shape(0, sizes_in(op, from_attribute(op, "input_size"))); }},
    {"ExpandDims", [](OpContext& op) { ops::unsqueeze(op, from_input(op, 1)); }},
    {"Fill", [](OpContext& op) { op.set_shape(0, sizes_in(op, from_input(op, 0))); }},
    {"Flatten", [](OpContext& op) { ops::flatten(op, op.integer("axis", 1)); }},
    {"Gather GatherV2", gather},
    {"MirrorPad Pad", pad},
    {"Pack", [](OpContext& op) { ops::stack(op, from_attribute(op, "axis", 0)); }},
    {"Pooling", caffe_pool},
    {"ReduceMax ReduceMaxD ReduceMean ReduceMeanD ReduceMin ReduceProd ReduceSum ReduceSumD", reduce},
    {"Reshape", reshape},
    {"Shape", [](OpContext& op) { ops::set_sizes(op, 0, op.shape(0)); }},
    {"Size", ops::size},
    {"Slice SliceD",
     [](OpContext& op) { ops::take_block(op, from_either(op, "offsets", 1), from_either(op, "size", 2)); }},
    {"Split SplitD",
     [](OpContext& op) {
       ops::split(op, {.data = op.input_count() - 1, .axis = from_either(op, "split_dim", 0)});
     }},
    {"SplitV",
     [](OpContext& op) {
       ops::split(op, {.axis = from_input(op, 2), .sizes = from_input(op, 1), .has_rest = true});
     }},
    {"Squeeze", squeeze},
    {"StridedSlice StridedSliceD",
     [](OpContext& op) {
       ops::strided_slice(op, from_either(op, "begin", 1), from_either(op, "end", 2),
                          from_either(op, "strides", 3));
     }},
    {"Tile", [](OpContext& op) { ops::tile(op, from_input(op, 1)); }},
    {"Transpose TransposeD", [](OpContext& op) { ops::transpose(op, from_either(op, "perm", 1)); }},
});

bool is_tiled(const FactPtr& input) {
  return input && std::ranges::any_of(input->type.layout.text(),
                                      [](char letter) { return letter == '0' || letter == '_'; });
}

}  // namespace

void bind_to_kind(OpSchema& schema) {
  const ops::Rule rule = ops::find_rule({bindings}, schema.name);
  if (rule == nullptr) return;
  // GE cannot be run here to judge a fault, and its dumps are taken in mid-change. So a misfit only loses the
  // shape.
  schema.infer = [rule](OpContext& op) {
    if (op.input_count() == 0 || std::ranges::any_of(op.inputs(), is_tiled)) return;
    OpContext trial = op.with_inputs(op.inputs());
    trial.outputs() = op.outputs();
    try {
      rule(trial);
      op.outputs() = std::move(trial.outputs());
    } catch (const RuleFailure&) {
      op.remarks().requirements.clear();
    }
  };
}

}  // namespace graphlens::ge
