#pragma once

#include "frontends/protobuf/schema.h"
#include "frontends/tensorflow/reader/container.h"

namespace graphlens::tensorflow {

/// Only text needs it, so it is built when first asked for.
const proto::MessageType& message_type_of(Container container);

}  // namespace graphlens::tensorflow
