#pragma once

#include "core/ir/model.h"
#include "core/support/task.h"
#include "frontends/protobuf/message.h"

namespace graphlens::tensorflow {

/// The GraphDef. What the IR models is written from the IR; the rest is carried over from each record's
/// `encoded`. Throws `WriteError`.
proto::WireMessage encode_graph(const Model& model, const Task& task);

}  // namespace graphlens::tensorflow
