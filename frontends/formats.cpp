#include "frontends/formats.h"

#include <array>

#include "frontends/ge/backend.h"
#include "frontends/ge/frontend.h"
#include "frontends/onnx/backend.h"
#include "frontends/onnx/frontend.h"
#include "frontends/onnx/run/program.h"
#include "frontends/targets/targets.h"
#include "frontends/tensorflow/backend.h"
#include "frontends/tensorflow/frontend.h"

namespace graphlens {

std::span<const Format> formats() {
  static const auto all = [] {
    register_targets();
    return std::to_array<Format>({
        {&onnx::frontend(), &onnx::backend(), onnx::make_program},
        {&tensorflow::frontend(), &tensorflow::backend()},
        {&ge::frontend(), &ge::backend()},
    });
  }();
  return all;
}

}  // namespace graphlens
