#include "daemon/methods/methods.h"

namespace graphlens {

Methods rewrite_methods() { return {}; }

}  // namespace graphlens
