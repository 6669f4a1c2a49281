#include "core/checks/checks.h"

#include <array>

namespace graphlens {

void run_checks(const Analysis& analysis, std::vector<Diagnostic>& found) {
  constexpr std::array checks{
      check_syntax,     check_tensors, check_unresolved_names, check_redefinitions,
      check_node_names, check_order,   check_constant_nodes,   check_liveness,
  };
  for (const auto check : checks) check(analysis, found);
}

}  // namespace graphlens
