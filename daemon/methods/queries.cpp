#include "daemon/methods/methods.h"

namespace graphlens {

Methods query_methods() { return {}; }

}  // namespace graphlens
