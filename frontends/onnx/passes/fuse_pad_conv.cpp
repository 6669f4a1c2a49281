#include <algorithm>

#include "core/passes/op.h"
#include "frontends/onnx/passes/list.h"

namespace graphlens::onnx::passes {
namespace {

/// What the Pad adds to the spatial axes: at their starts, then at their ends.
Integers spatial_zeros(const Op& pad) {
  const bool adds_zeros = pad.input(2) ? pad.scalar(2) == 0.0 : pad.real("value", 0) == 0;
  if (pad.text("mode", "constant") != "constant" || !adds_zeros)
    throw NearMiss("the Pad before it does not pad with zeros");
  const auto pads = pad.list("pads", 1);
  if (!pads || pads->size() < 6 || pad.input(3))
    throw NearMiss("the Pad before it has no constant amount for every axis");

  Integers spatial;
  for (std::size_t at = 0; at < pads->size(); ++at) {
    const std::int64_t amount = (*pads)[at];
    if (amount < 0) throw NearMiss("the Pad before it crops");
    if (at % (pads->size() / 2) >= 2) {
      spatial.push_back(amount);
    } else if (amount != 0) {
      throw NearMiss("the Pad before it pads the batch or the channels");
    }
  }
  return spatial;
}

void absorb_pad(const Op& conv) {
  const Op pad = conv.producer(0);
  if (!pad.is("Pad")) return;
  if (conv.text("auto_pad", "NOTSET").starts_with("SAME"))
    throw NearMiss("its own padding depends on the size of its input");

  Integers pads = spatial_zeros(pad);
  const Integers own = conv.integers("pads");
  if (!own.empty() && own.size() != pads.size()) throw NearMiss("the Pad before it is for another rank");
  std::ranges::transform(own, pads, pads.begin(), std::plus());
  conv.edit().erase("auto_pad").set_integers("pads", pads).from(pad.node()).inputs[0] = pad.input_name(0);
}

}  // namespace

Pass fuse_pad_conv_pass() {
  return {.name = "fuse-pad-conv",
          .summary = "Move a Pad with zeros into the pads of the Conv after it",
          .run = [](Rewriter& rewriter, const PassOptions&) { for_each_op(rewriter, {"Conv"}, absorb_pad); }};
}

}  // namespace graphlens::onnx::passes
