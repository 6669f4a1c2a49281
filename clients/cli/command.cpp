#include "clients/cli/command.h"

namespace graphlens::cli {

Option model_option() {
  return {.name = "MODEL",
          .field = "path",
          .takes = Takes::path,
          .help = "The model's file, or a SavedModel's folder",
          .required = true};
}

Option input_shape_option() {
  return {.name = "--input-shape",
          .field = "inputShapes",
          .takes = Takes::texts,
          .help = "Give an input this shape, in numbers or symbols; repeatable",
          .value_name = "NAME=DIMS"};
}

Option target_option() {
  return {.name = "--target",
          .field = "target",
          .takes = Takes::name_or_path,
          .help = "Check against a runtime: onnxruntime, tensorrt, mindspore-lite, or a target's file",
          .value_name = "TARGET"};
}

}  // namespace graphlens::cli
