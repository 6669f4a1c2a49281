#pragma once

#include "core/passes/backend.h"

/// The passes that take a graph from TensorFlow to Ascend's streams. Only this layer knows both formats.
namespace graphlens::lowering {

const Backend& tensorflow_backend();
const Backend& ge_backend();

}  // namespace graphlens::lowering
