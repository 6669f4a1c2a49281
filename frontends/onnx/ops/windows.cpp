#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <utility>

#include "frontends/onnx/ops/rules.h"

namespace graphlens::onnx {
namespace {

Numbers per_axis(const OpContext& op, std::string_view name, std::size_t count, std::int64_t least) {
  const auto values = op.integers(name);
  if (!values || values->empty()) return Numbers(count, least);
  if (values->size() != count) {
    op.fail_attribute(name, "[{}], but needs {} values for {}", fmt::join(*values, ", "), count, op.show(0));
  }
  if (std::ranges::min(*values) < least)
    op.fail_attribute(name, "[{}], but none may be below {}", fmt::join(*values, ", "), least);
  return *values;
}

using ops::Window;

Window window_of(const OpContext& op, const Dims& kernel) {
  const Numbers strides = per_axis(op, "strides", kernel.size(), 1);
  const Numbers dilations = per_axis(op, "dilations", kernel.size(), 1);
  const Numbers pads = per_axis(op, "pads", 2 * kernel.size(), 0);
  Window window;
  for (std::size_t i = 0; i < kernel.size(); ++i)
    window.axes.push_back({i + 2, kernel[i], strides[i], dilations[i], pads[i], pads[i + kernel.size()]});
  const std::string_view auto_pad = op.string("auto_pad", "");
  if (!auto_pad.empty()) require_one_of(op, "auto_pad", {"NOTSET", "SAME_UPPER", "SAME_LOWER", "VALID"});
  if (auto_pad.starts_with("SAME")) window.padding = Window::Padding::same;
  // Runtimes and libonnx disagree on which wins when both are given.
  if (!auto_pad.empty() && auto_pad != "NOTSET" &&
      std::ranges::any_of(pads, [](std::int64_t pad) { return pad != 0; }))
    window.padding = Window::Padding::unknown;
  return window;
}

Dim spatial(const OpContext& op, std::size_t slot, std::size_t axis) {
  return op.dim(slot, static_cast<std::int64_t>(axis) + 2);
}

/// Nothing if the number of spatial axes is unknown.
std::optional<Window> conv_window(const OpContext& op, std::size_t x, std::size_t w) {
  require_rank_at_least(op, x, 3);
  require_rank_at_least(op, w, 3);
  const Shape& input = op.shape(x);
  const Shape& weights = op.shape(w);
  const auto written = op.integers("kernel_shape");
  if (input && weights && input->size() != weights->size()) {
    op.fail(Code::shape_mismatch, {Blame::shape(x), Blame::shape(w)},
            "applies the weights {} to {}, which differ in rank", op.show(w), op.show(x));
  }
  const Shape& ranked = input ? input : weights;
  if (!ranked && !written) return std::nullopt;
  Dims kernel(ranked ? ranked->size() - 2 : written.value_or(Numbers()).size());
  const Numbers stated = per_axis(op, "kernel_shape", kernel.size(), 1);
  for (std::size_t axis = 0; axis < kernel.size(); ++axis) {
    kernel[axis] = spatial(op, w, axis);
    if (!written || written->empty()) continue;
    if (conflict(kernel[axis], stated[axis])) {
      op.fail(Code::shape_mismatch, {Blame::dim(w, axis + 2)},
              "has kernel_shape [{}], but its weights are {}", fmt::join(stated, ", "), op.show(w));
    }
    kernel[axis] = stated[axis];
  }
  return window_of(op, kernel);
}

Dim transposed_size(const OpContext& op, const Window& window, const ops::WindowAxis& along,
                    std::int64_t extra) {
  const Dim size = op.dim(0, static_cast<std::int64_t>(along.axis));
  if (window.padding == Window::Padding::given)
    return ((size - 1) * along.stride) + extra + along.reach() - along.pad_before - along.pad_after;
  // With no room for padding, or with output_padding, runtimes stray from size times stride.
  const bool is_plain =
      window.padding == Window::Padding::same && extra == 0 && provably_at_most(along.stride, along.reach());
  return is_plain ? size * along.stride : Dim();
}

void conv_transpose(OpContext& op) {
  const auto window = conv_window(op, 0, 1);
  const std::int64_t groups = positive_attribute(op, "group");
  divide_evenly(op, {1, 0}, op.dim(1, 0), groups, "groups");
  ops::require_channels(op, {0, 1}, {1, 0}, 1);
  Dims result{op.dim(0, 0), op.dim(1, 1) * groups};
  require_rank(op, 2, 1);
  require_size(op, {2, 0}, result.back(), "one for each output channel");
  if (!window) return;

  const std::size_t count = window->axes.size();
  const Numbers extra = per_axis(op, "output_padding", count, 0);
  const Numbers asked = op.integers("output_shape").value_or(Numbers());
  if (!asked.empty() && asked.size() != count && asked.size() != count + 2)
    op.fail_attribute("output_shape", "[{}], but needs {} values", fmt::join(asked, ", "), count);
  for (std::size_t i = 0; i < count; ++i) {
    const ops::WindowAxis& along = window->axes[i];
    if (extra[i] >= std::max(along.stride, along.dilation))
      op.fail_attribute("output_padding", "[{}], but each must be below its axis's stride or dilation",
                        fmt::join(extra, ", "));
    const Dim& size = result.emplace_back(asked.empty() ? transposed_size(op, *window, along, extra[i])
                                                        : asked[asked.size() - count + i]);
    const Dim given = spatial(op, 0, i);
    const std::initializer_list<Blame> blames{Blame::dim(0, along.axis)};
    const auto message = [&] {
      return fmt::format("would give axis {} a size of {} for {}", along.axis, size, op.show(0));
    };
    op.require({at_most(1, size), same_size(given, 0)}, Cause::window, blames, message);
    if (given.is(0)) op.require({at_most(0, size)}, Cause::window, blames, message);
    // A stated size may lie less than a stride beyond the last window.
    if (!asked.empty())
      op.require({at_most(size + 1, (given * along.stride) + along.reach()), same_size(given, 0)},
                 Cause::window, blames, message);
  }
  op.set_shape(0, std::move(result));
  op.set_multiply_adds(
      [&] { return count_elements(op.shape(0)) * count_elements(trailing_shape(op.shape(1), 1)); });
}

/// Of an input that is pooled, only the batch may be empty.
void require_something_to_pool(const OpContext& op) {
  for (std::int64_t axis = 1; op.shape(0) && axis < std::ssize(*op.shape(0)); ++axis) {
    if (at_least_unless_empty(op.dim(0, axis), 1)) continue;
    op.require({at_most(1, op.dim(0, axis)), same_size(op.dim(0, 0), 0)}, Cause::window,
               {blame(op, {0, axis})},
               [&] { return fmt::format("has nothing to pool on axis {} of {}", axis, op.show(0)); });
  }
}

void pool(OpContext& op) {
  const Shape shape = pool_shape(op);
  op.set_shape(0, shape);
  op.set_shape(1, shape);
}

void global_pool(OpContext& op) {
  require_rank_at_least(op, 0, 2);
  require_something_to_pool(op);
  Shape dims = op.shape(0);
  if (dims) std::fill(dims->begin() + 2, dims->end(), 1);
  op.set_shape(0, std::move(dims));
}

/// libonnx's rule forgets that `onesided` is on by default.
void short_time_transform(OpContext& op) {
  constexpr std::size_t signal = 0;
  constexpr std::size_t step = 1;
  constexpr std::size_t window = 2;
  constexpr std::size_t stated_length = 3;
  require_rank_at_least(op, signal, 2);
  require_single(op, step);
  require_rank(op, window, 1);
  require_single(op, stated_length);
  require_size(op, {window, 0}, op.scalar(stated_length), "frame_length");

  const Dim length = merge(op.scalar(stated_length), op.dim(window, 0));
  const Dim room = op.dim(signal, 1) - length;
  op.require({at_most(0, room)}, Cause::window, {Blame::dim(signal, 1)}, [&] {
    return fmt::format("takes frames of length {} from {}, which is shorter than one frame", length,
                       op.show(signal));
  });
  const bool has_frames = provably_less(0, op.scalar(step));
  op.set_shape(0, Dims{op.dim(signal, 0), has_frames ? floor_div(room, op.scalar(step)) + 1 : Dim(),
                       op.integer("onesided", 1) != 0 ? floor_div(length, 2) + 1 : length, 2});
}

constexpr auto window_table = std::to_array<Binding>({
    {"AveragePool MaxPool", pool},
    {"Conv", [](OpContext& op) { op.set_shape(0, conv_shape(op, 0, 1, 2)); }},
    {"ConvTranspose", conv_transpose},
    {"GlobalAveragePool GlobalLpPool GlobalMaxPool", global_pool},
    {"LpPool", pool, 2},
    {"STFT", short_time_transform},
});

}  // namespace

Shape conv_shape(OpContext& op, std::size_t x, std::size_t w, std::optional<std::size_t> bias) {
  const auto window = conv_window(op, x, w);
  return ops::convolve(op, {.x = x, .w = w, .bias = bias, .groups = positive_attribute(op, "group")}, window);
}

Shape pool_shape(OpContext& op) {
  require_rank_at_least(op, 0, 3);
  require_something_to_pool(op);
  const std::size_t count =
      op.shape(0) ? op.shape(0)->size() - 2 : op.integers("kernel_shape").value_or(Numbers()).size();
  Window window = window_of(op, {std::from_range, per_axis(op, "kernel_shape", count, 1)});
  window.overhang = Window::Overhang::rounds_to_zero;
  if (op.flag("ceil_mode"))
    window.rounding = op.version() >= 22 ? Window::Rounding::up : Window::Rounding::up_in_doubt;
  const auto is_dilated = [](const ops::WindowAxis& along) { return along.dilation != 1; };
  if (window.padding == Window::Padding::same && std::ranges::any_of(window.axes, is_dilated))
    window.padding = Window::Padding::unknown;
  return ops::slide(op, 0, count + 2, window);
}

std::span<const Binding> window_rules() { return window_table; }

}  // namespace graphlens::onnx
