#include "core/passes/generic/list.h"

namespace graphlens {

std::span<const Pass> generic_passes() {
  static const std::vector<Pass> passes{eliminate_identity_pass()};
  return passes;
}

}  // namespace graphlens
