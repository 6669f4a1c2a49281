#pragma once

#include "daemon/rpc/method.h"

namespace graphlens {

Methods check_methods();
Methods lifecycle_methods();
Methods manual_methods();
Methods query_methods();
Methods sizes_methods();
Methods diff_methods();
Methods rewrite_methods();
Methods run_methods();
Methods target_methods();
Methods view_methods();

/// Every area's.
Methods all_methods();

}  // namespace graphlens
