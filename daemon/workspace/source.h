#pragma once

#include "daemon/workspace/revision.h"

namespace graphlens {

/// What the file would hold if it had these bytes. The result has neither number nor stamp.
Revision read_source(const std::string& path, std::shared_ptr<const ByteSource> source, const Model* previous,
                     const Task& task);

}  // namespace graphlens
