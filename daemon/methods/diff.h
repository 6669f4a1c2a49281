#pragma once

#include "core/diff/diff.h"
#include "protocol/json.h"

namespace graphlens {

/// Each as {"aspect", "key", "old", "new"}.
Json details_json(const std::vector<Detail>& details);

/// The result of `model/diff`, which a preview's extends.
Json diff_json(const Analysis& before, const Analysis& after, const ModelDiff& diff);

}  // namespace graphlens
