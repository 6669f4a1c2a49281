#pragma once

#include <memory>
#include <string>

#include "core/io/writer.h"

namespace graphlens {

class Workspace;

/// The `input`, the models that the workspace has loaded, and those in the folder that is asked about. Each
/// is taken as it is on the disk now, and none is added to the workspace.
std::shared_ptr<const KnownModels> known_models(const Workspace& workspace, std::string input, Task task);

}  // namespace graphlens
