#include <array>

#include "frontends/onnx/ops/rules.h"
#include "frontends/onnx/ops/shapes.h"

namespace graphlens::onnx {
namespace {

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
  const bool has_frames = provably_less(0, op.scalar(step)) && !provably_less(room, 0);
  op.set_shape(0, Dims{op.dim(signal, 0), has_frames ? floor_div(room, op.scalar(step)) + 1 : Dim(),
                       op.integer("onesided", 1) != 0 ? floor_div(length, 2) + 1 : length, 2});
}

constexpr auto signal_table = std::to_array<Rule>({{"STFT", short_time_transform}});

}  // namespace

std::span<const Rule> signal_rules() { return signal_table; }

}  // namespace graphlens::onnx
