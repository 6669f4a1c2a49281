#pragma once

#include "core/io/output_files.h"
#include "core/ir/model.h"

namespace graphlens::tensorflow {

/// What a SavedModel's folder holds.
const FolderParts& saved_model_parts();

/// Copies what lies beside a SavedModel's graph. Throws `WriteError` for anything that cannot be copied, or
/// that leads out of the model's folder.
void stage_companions(const Model& model, StagedFiles& files);

}  // namespace graphlens::tensorflow
