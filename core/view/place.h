#pragma once

#include "core/view/compose.h"

namespace graphlens::view {

/// Finds in `now` what was shown of an earlier save. `options` are of `earlier`, which is no comparison, and
/// `diff` leads from it to the file of `now`.
Place follow_place(const Flow& earlier, const PictureOptions& options, const ModelDiff& diff,
                   const Flow& now);

}  // namespace graphlens::view
