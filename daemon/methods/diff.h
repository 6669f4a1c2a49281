#pragma once

#include <limits>

#include "core/diff/diff.h"
#include "protocol/json.h"

namespace graphlens {

/// Each as {"aspect", "key", "old", "new"}.
Json details_json(const std::vector<Detail>& details);

/// The result of `model/diff`, which a preview's extends. Of each kind of change it lists at most `most`, and
/// counts the rest under "omitted".
Json diff_json(const Analysis& before, const Analysis& after, const ModelDiff& diff,
               std::size_t most = std::numeric_limits<std::size_t>::max());

}  // namespace graphlens
