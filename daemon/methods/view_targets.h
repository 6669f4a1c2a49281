#pragma once

#include "protocol/json.h"

namespace graphlens {

class Request;

/// `model/viewTargets`: the targets to choose from, and what each chosen one refuses, with the ids of the
/// boxes.
Json show_targets(Request& request);

}  // namespace graphlens
