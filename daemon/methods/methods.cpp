#include "daemon/methods/methods.h"

#include "daemon/lsp/methods.h"

namespace graphlens {

Methods all_methods() {
  Methods all;
  for (const auto area : {check_methods, lifecycle_methods, manual_methods, query_methods, sizes_methods,
                          diff_methods, rewrite_methods, run_methods, target_methods, view_methods}) {
    all.append_range(area());
  }
  all.append_range(lsp::methods());
  return all;
}

}  // namespace graphlens
