#include <algorithm>
#include <limits>

#include "frontends/onnx/passes/expansions/builder.h"
#include "frontends/onnx/passes/expansions/window.h"
#include "frontends/onnx/retarget/equivalents.h"

namespace graphlens::onnx::passes {
namespace {

bool has_automatic_pads(const Op& node) {
  return node.text("auto_pad", "NOTSET") != "NOTSET" || node.attribute("output_shape") != nullptr;
}

void state_window(const Op& node) {
  const WindowForm window(node);
  node.edit().set_integers("kernel_shape", window.kernel).set_integers("strides", window.strides);
  if (!has_automatic_pads(node)) node.edit().set_integers("pads", window.pads);
  if (node.op_name().contains("Conv"))
    node.edit().set_integers("dilations", window.dilations).set_integer("group", node.integer("group", 1));
}

/// Of both sides of a spatial axis.
std::int64_t automatic_padding(const Op& node, const WindowForm& window, std::size_t axis) {
  const std::int64_t stride = window.strides[axis];
  const auto size = [&] { return size_of(node, 0, static_cast<std::int64_t>(axis) + 2); };
  if (!node.is("ConvTranspose")) {
    const std::int64_t last = stride == 1 ? 1 : ((size() + stride - 1) % stride) + 1;
    // onnxruntime then crops the input's start, and ONNX's reference does not.
    if (window.reach(axis) - last < -1)
      throw NearMiss("runtimes differ on auto_pad where strides skip the input's end");
    return std::max<std::int64_t>(0, window.reach(axis) - last);
  }
  Integers extra = node.integers("output_padding");
  extra.resize(window.kernel.size());
  std::int64_t total = window.reach(axis) + extra[axis] - stride;
  if (const Integers wanted = node.integers("output_shape"); wanted.size() >= window.kernel.size())
    total += (size() * stride) - wanted[wanted.size() - window.kernel.size() + axis];
  if (total < 0) throw NearMiss("its output is larger than any pads would make it");
  return total;
}

void make_pads_explicit(const Op& node) {
  if (!has_automatic_pads(node)) return;
  const std::string_view mode = node.text("auto_pad", "NOTSET");
  if (node.integer("ceil_mode", 0) != 0) throw NearMiss("runtimes differ on ceil_mode beside auto_pad");
  const WindowForm window(node);
  const std::size_t axes = window.kernel.size();
  Integers pads(2 * axes);
  for (std::size_t axis = 0; axis < axes && (mode != "VALID" || node.attribute("output_shape") != nullptr);
       ++axis) {
    const std::int64_t total = automatic_padding(node, window, axis);
    pads[axis] = mode == "SAME_UPPER" ? total / 2 : total - (total / 2);
    pads[axes + axis] = total - pads[axis];
  }
  node.edit().erase("auto_pad").erase("output_shape").set_integers("pads", pads);
}

/// Whether `ceil_mode` adds no window, whatever the input's size is.
bool ends_with_whole_window(const Op& node, const WindowForm& window) {
  const std::size_t axes = window.kernel.size();
  return std::ranges::all_of(axes_between(0, axes), [&](std::int64_t each) {
    const auto axis = static_cast<std::size_t>(each);
    const Dim room =
        dim_of(node, 0, each + 2) + window.pads[axis] + window.pads[axes + axis] - window.reach(axis);
    const bool stays_on_input = window.pads[axes + axis] < window.reach(axis);
    return stays_on_input && (window.strides[axis] == 1 || floor_mod(room, window.strides[axis]).is(0));
  });
}

void drop_idle_options(const Op& node) {
  if (has_automatic_pads(node)) return;
  const WindowForm window(node);
  if (ends_with_whole_window(node, window)) node.edit().erase("ceil_mode");
  if (node.integer("ceil_mode", 0) == 0 && std::ranges::count(window.pads, 0) == std::ssize(window.pads))
    node.edit().erase("count_include_pad");
  if (!node.has_other_results()) node.edit().erase("storage_order");
}

void pad_beforehand(const Op& node) {
  make_pads_explicit(node);
  const WindowForm window(node);
  const bool is_max = node.is("MaxPool");
  if (std::ranges::count(window.pads, 0) == std::ssize(window.pads) || node.integer("ceil_mode", 0) != 0 ||
      (node.is("AveragePool") && node.integer("count_include_pad", 0) == 0) ||
      (is_max && (node.has_other_results() || !is_float(dtype_of(node, 0)))))
    return;
  Builder make(node);
  std::vector<Name> inputs(std::from_range, node.inputs());
  // Runtimes start a maximum at the lowest finite number, which a window of mere padding then gives.
  const double filler = is_max ? extreme_number(dtype_of(node, 0), false).real(0) : 0;
  inputs[0] = make.pad(inputs[0], window.pads_of_all_axes(), filler);
  NodeDraft& bare = make.again(inputs).erase("count_include_pad");
  make.finish(bare.set_integers("pads", Integers(window.pads.size())).output());
}

/// The new axes have size 1, and come before the spatial one.
void work_on_images(const Op& node) {
  const std::size_t rank = rank_of(node, 0);
  if (rank < 2 || rank > 3 || node.has_other_results() || node.attribute("output_shape") != nullptr ||
      (node.is("BatchNormalization") && (node.outputs().size() > 1 || node.integer("spatial", 1) == 0)))
    return;
  Builder make(node);
  const Integers added = axes_between(2, 6 - rank);
  std::vector<Name> inputs(std::from_range, node.inputs());
  inputs[0] = make.unsqueeze(inputs[0], added);
  if (node.is({"Conv", "ConvInteger", "ConvTranspose"})) inputs[1] = make.unsqueeze(inputs[1], added);
  NodeDraft& planar = make.again(inputs);
  for (const std::string_view name : {"kernel_shape", "strides", "dilations", "output_padding"}) {
    if (const Integers old = node.integers(name); old.size() == 1)
      planar.set_integers(name, Integers{name == "output_padding" ? 0 : 1, old.front()});
  }
  if (const Integers pads = node.integers("pads"); pads.size() == 2)
    planar.set_integers("pads", Integers{0, pads[0], 0, pads[1]});
  make.finish(make.squeeze(planar.output(), added));
}

}  // namespace

std::vector<Equivalent> window_equivalents() {
  const std::vector<std::string_view> windows{"AveragePool", "Conv",    "ConvInteger", "ConvTranspose",
                                              "LpPool",      "MaxPool", "QLinearConv"};
  return {
      {"State its window", windows, state_window},
      {"State its pads", windows, make_pads_explicit},
      {"Leave out the options that change nothing", {"AveragePool", "LpPool", "MaxPool"}, drop_idle_options},
      {"Pad with a Pad node", {"AveragePool", "Conv", "LpPool", "MaxPool"}, pad_beforehand},
      {"Give its input four axes",
       {"AveragePool", "BatchNormalization", "Conv", "ConvInteger", "ConvTranspose", "GlobalAveragePool",
        "GlobalLpPool", "GlobalMaxPool", "InstanceNormalization", "LRN", "LpPool", "MaxPool"},
       work_on_images}};
}

}  // namespace graphlens::onnx::passes
