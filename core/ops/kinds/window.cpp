#include <algorithm>
#include <tuple>
#include <utility>

#include "core/ops/kinds.h"

namespace graphlens::ops {
namespace {

/// The number of places of a window that is larger than its padded input, of size `length`.
Dim overhanging_places(OpContext& op, std::size_t slot, const Window& window, const WindowAxis& along,
                       std::int64_t length) {
  using enum Window::Overhang;
  const std::int64_t room = length - along.reach().number();
  Finding finding{.message = fmt::format(
                      "has a window that spans {} on axis {}, but {} has only {} there, padding included",
                      along.reach(), along.axis, op.show(slot), length),
                  .blames = {Blame::dim(slot, along.axis)}};
  const std::int64_t places = (room / along.stride) + 1;
  if (window.overhang == fails ||
      (window.overhang == gives_nothing ? (room + along.stride) / along.stride : places) < 0)
    throw RuleFailure(std::move(finding));
  finding.severity = Severity::warning;
  finding.help =
      "Runtimes differ on this: some refuse it, some give an empty result, and some one that is cut short.";
  if (op.findings().empty()) op.report(std::move(finding));
  return window.overhang == rounds_to_zero && op.may_assume_nonempty() ? Dim(places) : Dim();
}

Dim count_places(OpContext& op, std::size_t slot, const Window& window, const WindowAxis& along) {
  const Dim size = op.dim(slot, static_cast<std::int64_t>(along.axis));
  if (window.padding != Window::Padding::given)
    return window.padding == Window::Padding::same ? ceil_div(size, along.stride) : Dim();
  const bool rounds_up = window.rounding != Window::Rounding::down;
  const Dim length = size + along.pad_before + along.pad_after;
  const Dim slack = rounds_up ? along.stride - 1 : 0;
  // `(length - reach + stride) / stride` is then rounded towards zero, and only a negative result fails.
  const bool may_give_nothing = window.overhang == Window::Overhang::gives_nothing &&
                                (length.is_symbolic() || along.kernel.is_symbolic());
  const Dim overhang = may_give_nothing ? (Dim(along.stride) * 2) - 1 : 0;
  if (!op.needs({{at_most(along.reach(), length + slack + overhang)}}, Cause::window,
                {{Blame::dim(slot, along.axis)}})) {
    op.remarks().assumes_nonempty = true;
    return length.is_number() && along.reach().is_number()
               ? overhanging_places(op, slot, window, along, length.number())
               : Dim();
  }
  const Dim room = length + slack - along.reach();
  // Where a window that does not fit is no error, the formula is wrong there.
  if (window.overhang == Window::Overhang::rounds_to_zero && !provably_at_most(0, room)) {
    op.remarks().assumes_nonempty = true;
    if (!op.may_assume_nonempty()) return truncated_div(room, along.stride) + 1;
  }
  Dim count = floor_div(room, along.stride) + 1;
  if (may_give_nothing && along.stride > 1 && !op.assume_at_least(room + along.stride, 0))
    return max(count, 0);
  if (!rounds_up || provably_at_most(Dim(along.pad_after) + along.stride, along.reach())) return count;
  Dim kept = min(count, ceil_div(size + along.pad_before, along.stride));
  return window.rounding == Window::Rounding::up || !conflict(kept, count) ? kept : Dim();
}

Dim output_channels(const OpContext& op, const Convolution& convolution) {
  const InputAxis channels{convolution.x, convolution.channel_axis};
  const InputAxis inputs{convolution.w, convolution.inputs_axis};
  const InputAxis outputs{convolution.w, convolution.outputs_axis};
  Dim filters = op.dim(outputs.slot, outputs.axis);
  if (convolution.is_depthwise) return require_equal(op, channels, inputs, "channels") * filters;

  const Dim given = op.dim(channels.slot, channels.axis);
  const Dim taken = op.dim(inputs.slot, inputs.axis);
  const Dim groups = convolution.groups ? Dim(*convolution.groups)
                     : given.is(0)      ? Dim()
                                        : exact_div(given, taken);
  if (groups.is_number()) {
    op.require({multiple_of(filters, groups)}, Cause::blocks, {blame(op, outputs)}, [&] {
      return fmt::format("has {} groups, which do not divide the {} output channels of its weights {}",
                         groups, filters, op.show(outputs.slot));
    });
  }
  if (convolution.groups || !op.needs({{multiple_of(given, taken), same_size(given, 0)}}, Cause::fixed_axis,
                                      {{blame(op, channels)}}))
    require_channels(op, channels, inputs, convolution.groups.value_or(1));
  if (!convolution.groups && given.is_symbolic()) {
    // The groups, which are `given / taken`, divide the filters. This cannot be disproved of a symbol.
    std::ignore = op.needs({{multiple_of(filters * taken, given), same_size(given, 0)}}, Cause::blocks,
                           {{blame(op, channels), blame(op, outputs)}});
  }
  return filters;
}

}  // namespace

Dims slide(OpContext& op, std::size_t slot, std::size_t rank, const Window& window) {
  Dims dims = dims_at_rank(op, slot, rank);
  for (const WindowAxis& along : window.axes) dims[along.axis] = count_places(op, slot, window, along);
  return dims;
}

void require_channels(const OpContext& op, InputAxis channels, InputAxis in_weights, std::int64_t groups) {
  const Dim given = op.dim(channels.slot, channels.axis);
  const Dim expected = op.dim(in_weights.slot, in_weights.axis) * groups;
  const std::initializer_list<Blame> blames{blame(op, channels), blame(op, in_weights)};
  if (op.needs({{same_size(given, expected)}}, Cause::fixed_axis, blames)) return;
  const bool looks_channels_last = channels.axis == 1 && op.dim(channels.slot, -1) == expected;
  throw RuleFailure({.message = fmt::format("is given {} with {} channels, but its weights {} expect {}{}",
                                            op.show(channels.slot), given, op.show(in_weights.slot), expected,
                                            groups > 1 ? fmt::format(" in {} groups", groups) : ""),
                     .blames = blames,
                     .help = looks_channels_last
                                 ? "The input looks channels-last (NHWC), and this op takes channels first."
                                 : ""});
}

Shape convolve(OpContext& op, const Convolution& convolution, const std::optional<Window>& window) {
  const Dim channels = output_channels(op, convolution);
  if (convolution.bias) {
    require_rank(op, *convolution.bias, 1);
    require_size(op, {*convolution.bias, 0}, channels, "one for each output channel");
  }
  if (!window) return std::nullopt;
  Dims result = slide(op, convolution.x, window->axes.size() + 2, *window);
  result[static_cast<std::size_t>(convolution.channel_axis)] = channels;
  op.set_multiply_adds([&] {
    Dim each = convolution.is_depthwise ? 1 : op.dim(convolution.w, convolution.inputs_axis);
    for (const WindowAxis& along : window->axes) each = each * along.kernel;
    return product(result) * each;
  });
  return result;
}

}  // namespace graphlens::ops
