#include "core/passes/generic/list.h"

namespace graphlens {

std::span<const Pass> generic_passes() {
  static const std::vector<Pass> passes{sort_pass(), eliminate_dead_pass(), eliminate_identity_pass(),
                                        eliminate_common_pass(), set_input_shapes_pass()};
  return passes;
}

}  // namespace graphlens
