#pragma once

#include <string>
#include <vector>

#include "core/ir/byte_source.h"
#include "core/run/feed.h"

namespace graphlens::numpy {

/// The arrays of an .npz file, by their names; or the one of an .npy file, with no name. The content decides
/// which it is. Nothing is unpickled. `path` is for messages. Throws `IoError`.
std::vector<Feed> read_arrays(const ByteSource& source, const std::string& path);

}  // namespace graphlens::numpy
