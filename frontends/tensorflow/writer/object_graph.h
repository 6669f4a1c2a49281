#pragma once

#include <string>
#include <vector>

#include "core/ir/model.h"
#include "frontends/protobuf/message.h"

namespace graphlens::tensorflow {

/// A SavedModel's object graph states the shapes that each function takes when it is loaded into Python. This
/// has those that a signature runs accept the shapes that a pass gave its inputs. Returns what the user
/// should know of the others.
std::vector<std::string> restate_object_graph(proto::Patch& meta_graph, const Model& model);

}  // namespace graphlens::tensorflow
