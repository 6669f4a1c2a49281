#include "core/checks/checks.h"

#include <array>

namespace graphlens {

std::vector<Diagnostic> check_structure(const Analysis& analysis) {
  constexpr std::array checks{
      check_syntax,      check_tensors, check_unresolved_names, check_redefinitions, check_node_names,
      check_input_order, check_order,   check_liveness,
  };
  std::vector<Diagnostic> found;
  for (const auto check : checks) check(analysis, found);
  return found;
}

}  // namespace graphlens
