#include "frontends/onnx/passes/expansions/window.h"

#include <algorithm>
#include <limits>

#include "frontends/onnx/passes/expansions/builder.h"
#include "frontends/onnx/passes/expansions/expansions.h"

namespace graphlens::onnx::passes {

WindowForm::WindowForm(const Op& node)
    : kernel(node.integers("kernel_shape")),
      strides(node.integers("strides")),
      dilations(node.integers("dilations")),
      pads(node.integers("pads")) {
  if (kernel.empty()) {
    const std::size_t weight = node.is("QLinearConv") ? 3 : 1;
    for (const std::int64_t axis : axes_between(2, rank_of(node, weight)))
      kernel.push_back(size_of(node, weight, axis));
  }
  strides.resize(kernel.size(), 1);
  dilations.resize(kernel.size(), 1);
  pads.resize(2 * kernel.size());
}

Integers WindowForm::pads_of_all_axes() const {
  Integers all = pads;
  all.insert(all.begin() + std::ssize(kernel), 2, 0);
  all.insert(all.begin(), 2, 0);
  return all;
}

/// Axis by axis: one Slice for each place in the window, and their maximum or their sum.
void expand_pooling(const Op& node) {
  constexpr std::int64_t longest_window = 16;
  const WindowForm window(node);
  const bool is_max = node.is("MaxPool");
  const bool is_padded = std::ranges::any_of(window.pads, [](std::int64_t amount) { return amount != 0; });
  if (node.text("auto_pad", "NOTSET") != "NOTSET" || node.integer("ceil_mode", 0) != 0 ||
      std::ranges::max(window.kernel) > longest_window || !is_float(dtype_of(node, 0)) ||
      (!is_max && is_padded && node.integer("count_include_pad", 0) == 0))
    return;
  Builder make(node);
  Name x = make.pad(node.input_name(0), window.pads_of_all_axes(),
                    is_max ? -std::numeric_limits<double>::infinity() : 0);
  if (!is_max) x = make.widened(x);
  for (std::size_t axis = 0; axis < window.kernel.size(); ++axis) {
    std::vector<Name> parts;
    for (std::int64_t start = 0; start < window.reach(axis); start += window.dilations[axis]) {
      const std::int64_t end = start + 1 - window.reach(axis);
      parts.push_back(make.slice(x, static_cast<std::int64_t>(axis) + 2, start,
                                 end == 0 ? Builder::to_the_end : end, window.strides[axis]));
    }
    x = make.chain(is_max ? "Max" : "Add", parts);
    if (!is_max) x = make("Div", {x, make.number(x, static_cast<double>(parts.size()))});
  }
  make.finish(make.cast(x, dtype_of(node, 0)));
}

}  // namespace graphlens::onnx::passes
