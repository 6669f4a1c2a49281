#pragma once

#include "core/io/output_files.h"
#include "core/ir/model.h"

namespace graphlens::tensorflow {

/// What a SavedModel's folder holds.
const FolderParts& saved_model_parts();

/// Copies what lies beside a SavedModel's graph. Throws `WriteError` for anything that cannot be copied, or
/// that leads out of the model's folder.
void stage_companions(const Model& model, StagedFiles& files);

/// Throws `WriteError` if replacing the SavedModel in `folder` would take along a file that is not its own,
/// and of which no copy comes from the folder `source`. That may be empty.
void require_no_foreign_files(const std::filesystem::path& folder, const std::filesystem::path& source);

}  // namespace graphlens::tensorflow
