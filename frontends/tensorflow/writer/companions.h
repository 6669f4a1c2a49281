#pragma once

#include <deque>
#include <filesystem>

#include "core/io/atomic_file.h"
#include "core/ir/model.h"

namespace graphlens::tensorflow {

/// Copies what lies beside a SavedModel's graph into the folder `to`, and leaves `files` to be committed.
/// Throws `WriteError` for anything that cannot be copied, or that leads out of the model's folder.
void stage_companions(const Model& model, const std::filesystem::path& to, const WriteRequest& request,
                      std::deque<AtomicFile>& files);

}  // namespace graphlens::tensorflow
