#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <utility>

#include "frontends/onnx/ops/contents.h"
#include "frontends/onnx/ops/rules.h"
#include "frontends/onnx/ops/shapes.h"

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

/// How a kernel slides over the spatial axes.
struct Window {
  Window(const OpContext& op, Dims kernel_sizes)
      : kernel(std::move(kernel_sizes)),
        strides(per_axis(op, "strides", kernel.size(), 1)),
        dilations(per_axis(op, "dilations", kernel.size(), 1)),
        pads(per_axis(op, "pads", 2 * kernel.size(), 0)) {
    const std::string_view auto_pad = op.string("auto_pad", "");
    if (!auto_pad.empty()) require_one_of(op, "auto_pad", {"NOTSET", "SAME_UPPER", "SAME_LOWER", "VALID"});
    keeps_size = auto_pad.starts_with("SAME");
    // Runtimes and libonnx disagree on which wins when both are given.
    is_ambiguous = (keeps_size || auto_pad == "VALID") &&
                   std::ranges::any_of(pads, [](std::int64_t pad) { return pad != 0; });
  }

  [[nodiscard]] Dim reach(std::size_t axis) const { return ((kernel[axis] - 1) * dilations[axis]) + 1; }
  [[nodiscard]] Dim padding(std::size_t axis) const { return Dim(pads[axis]) + pads[axis + kernel.size()]; }

  Dims kernel;
  Numbers strides;
  Numbers dilations;
  Numbers pads;
  bool keeps_size = false;
  bool is_ambiguous = false;
};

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
  return Window(op, std::move(kernel));
}

/// Also holds the first axis of the weights to it.
std::int64_t group_count(const OpContext& op, std::size_t w, std::string_view channels) {
  const std::int64_t groups = op.integer("group", 1);
  if (groups < 1) op.fail_attribute("group", "{}, which is not positive", groups);
  if (conflict(floor_mod(op.dim(w, 0), groups), 0)) {
    op.fail(Code::shape_mismatch, {Blame::dim(w, 0)},
            "has {} groups, which do not divide the {} {} channels of its weights {}", groups, op.dim(w, 0),
            channels, op.show(w));
  }
  return groups;
}

void require_channels(const OpContext& op, std::size_t x, InputAxis in_weights, std::int64_t groups) {
  const Dim expected = op.dim(in_weights.slot, in_weights.axis) * groups;
  if (!conflict(op.dim(x, 1), expected)) return;
  const bool looks_channels_last = op.dim(x, -1) == expected;
  throw RuleFailure({.message = fmt::format("is given {} with {} channels, but its weights {} expect {}{}",
                                            op.show(x), op.dim(x, 1), op.show(in_weights.slot), expected,
                                            groups > 1 ? fmt::format(" in {} groups", groups) : ""),
                     .blames = {Blame::dim(x, 1), blame(op, in_weights)},
                     .help = looks_channels_last
                                 ? "The input looks channels-last (NHWC), and ONNX convolves channels-first."
                                 : ""});
}

void require_bias(const OpContext& op, std::size_t bias, const Dim& channels) {
  require_rank(op, bias, 1);
  require_size(op, {bias, 0}, channels, "one for each output channel");
}

Dim pooled_size(const OpContext& op, const Window& window, const Dim& size, std::size_t axis) {
  const std::int64_t stride = window.strides[axis];
  if (window.is_ambiguous || (window.keeps_size && window.dilations[axis] != 1)) return {};
  if (window.keeps_size) return ceil_div(size, stride);
  const Dim room = size + window.padding(axis) - window.reach(axis);
  // Runtimes round a negative quotient in different ways.
  if (provably_less(room, 0)) return {};
  if (op.integer("ceil_mode", 0) == 0) return floor_div(room, stride) + 1;

  Dim count = ceil_div(room, stride) + 1;
  const std::int64_t end_pad = window.pads[axis + window.kernel.size()];
  if (provably_at_most(Dim(end_pad) + stride, window.reach(axis))) return count;
  // A window that would start in the end padding is dropped: by runtimes always, by the specification from
  // opset 22.
  Dim kept = min(count, ceil_div(size + window.pads[axis], stride));
  return op.version() >= 22 || !conflict(kept, count) ? kept : Dim();
}

void conv(OpContext& op) { op.set_shape(0, conv_shape(op, 0, 1, 2)); }

void conv_transpose(OpContext& op) { op.set_shape(0, conv_transpose_shape(op)); }

void pool(OpContext& op) {
  const Shape shape = pool_shape(op, 0);
  op.set_shape(0, shape);
  op.set_shape(1, shape);
}

void global_pool(OpContext& op) {
  require_rank_at_least(op, 0, 2);
  Shape dims = op.shape(0);
  if (dims) std::fill(dims->begin() + 2, dims->end(), 1);
  op.set_shape(0, std::move(dims));
}

constexpr auto window_table = std::to_array<Rule>({
    {"AveragePool MaxPool", pool},
    {"Conv", conv},
    {"ConvTranspose", conv_transpose},
    {"GlobalAveragePool GlobalLpPool GlobalMaxPool", global_pool},
    {"LpPool", pool, 2},
});

}  // namespace

Shape conv_shape(const OpContext& op, std::size_t x, std::size_t w, std::optional<std::size_t> bias) {
  const auto window = conv_window(op, x, w);
  require_channels(op, x, {w, 1}, group_count(op, w, "output"));
  if (bias) require_bias(op, *bias, op.dim(w, 0));
  if (!window) return std::nullopt;

  Dims result{op.dim(x, 0), op.dim(w, 0)};
  for (std::size_t axis = 0; axis < window->kernel.size(); ++axis) {
    const Dim size = spatial(op, x, axis);
    const Dim room = size + window->padding(axis) - window->reach(axis);
    if (window->is_ambiguous || window->keeps_size) {
      result.push_back(window->is_ambiguous ? Dim() : ceil_div(size, window->strides[axis]));
    } else if (room.is_number() && room.number() < 0) {
      // A runtime that rounds towards zero still finds one position within a stride.
      if (room.number() > -window->strides[axis] || size.is(0)) return Dims(window->kernel.size() + 2);
      op.fail(Code::shape_mismatch, {Blame::dim(x, axis + 2)},
              "has a kernel that spans {} on axis {}, but {} has only {} there, padding included",
              window->reach(axis), axis + 2, op.show(x), size + window->padding(axis));
    } else {
      result.push_back(floor_div(room, window->strides[axis]) + 1);
    }
  }
  return result;
}

Shape conv_transpose_shape(const OpContext& op) {
  const auto window = conv_window(op, 0, 1);
  const Dim channels = op.dim(1, 1) * group_count(op, 1, "input");
  require_channels(op, 0, {1, 0}, 1);
  require_bias(op, 2, channels);
  if (!window) return std::nullopt;

  const std::size_t count = window->kernel.size();
  const Numbers extra = per_axis(op, "output_padding", count, 0);
  const Numbers asked = op.integers("output_shape").value_or(Numbers());
  if (!asked.empty() && asked.size() != count && asked.size() != count + 2) {
    op.fail_attribute("output_shape", "[{}], but needs {} values", fmt::join(asked, ", "), count);
  }
  Dims result{op.dim(0, 0), channels};
  for (std::size_t axis = 0; axis < count; ++axis) {
    const Dim size = spatial(op, 0, axis);
    if (extra[axis] >= std::max(window->strides[axis], window->dilations[axis])) {
      op.fail_attribute("output_padding", "[{}], but each must be below its axis's stride or dilation",
                        fmt::join(extra, ", "));
    }
    const Dim unpadded = ((size - 1) * window->strides[axis]) + extra[axis] + window->reach(axis);
    if (!asked.empty()) {
      result.emplace_back(asked[asked.size() - count + axis]);
    } else if (window->keeps_size) {
      // With no room for padding, or with output_padding, runtimes stray from size times stride.
      const bool is_plain = extra[axis] == 0 && provably_at_most(window->strides[axis], window->reach(axis));
      result.push_back(is_plain && !window->is_ambiguous ? size * window->strides[axis] : Dim());
    } else {
      result.push_back(window->is_ambiguous ? Dim() : unpadded - window->padding(axis));
    }
    if (result.back().is_number() && result.back().number() < 0) {
      op.fail(Code::shape_mismatch, {Blame::dim(0, axis + 2)}, "would give axis {} a size of {} for {}",
              axis + 2, result.back(), op.show(0));
    }
  }
  return result;
}

Shape pool_shape(const OpContext& op, std::size_t x) {
  require_rank_at_least(op, x, 3);
  const Shape& input = op.shape(x);
  const std::size_t count =
      input ? input->size() - 2 : op.integers("kernel_shape").value_or(Numbers()).size();
  const Numbers kernel = per_axis(op, "kernel_shape", count, 1);
  const Window window(op, Dims(kernel.begin(), kernel.end()));
  Dims result{op.dim(x, 0), op.dim(x, 1)};
  for (std::size_t axis = 0; axis < count; ++axis)
    result.push_back(pooled_size(op, window, spatial(op, x, axis), axis));
  return result;
}

std::span<const Rule> window_rules() { return window_table; }

}  // namespace graphlens::onnx
