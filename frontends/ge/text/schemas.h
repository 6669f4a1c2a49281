#pragma once

#include "frontends/protobuf/schema.h"

namespace graphlens::ge {

/// What a ge_proto dump is the text of.
const proto::MessageType& model_message();
/// The part of ONNX's model that a ge_onnx dump uses.
const proto::MessageType& viewer_model_message();

}  // namespace graphlens::ge
