#include "frontends/onnx/retarget/equivalents.h"

#include "frontends/onnx/passes/expansions/expansions.h"

namespace graphlens::onnx::passes {

std::span<const Equivalent> equivalents() {
  static const std::vector<Equivalent> all = [] {
    std::vector<Equivalent> list = restatements();
    list.append_range(window_equivalents());
    list.append_range(rearrangements());
    list.append_range(cast_equivalents());
    for (const Expansion& expansion : expansions())
      list.push_back({"Decompose it into other ops", expansion.ops, expansion.expand});
    return list;
  }();
  return all;
}

}  // namespace graphlens::onnx::passes
