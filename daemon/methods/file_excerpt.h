#pragma once

#include "core/ir/byte_source.h"
#include "core/ir/source_map.h"
#include "core/text/excerpt.h"

namespace graphlens {

/// The line of a text file in which a range starts, cut down around it. Empty if the range is nowhere, or the
/// file has changed.
Excerpt file_excerpt(const ByteSource& source, const TextRange& range);

}  // namespace graphlens
