#include "daemon/methods/methods.h"

namespace graphlens {

Methods diff_methods() { return {}; }

}  // namespace graphlens
