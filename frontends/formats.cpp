#include "frontends/formats.h"

#include <algorithm>
#include <array>

#include "core/cost/rules.h"
#include "core/passes/registry.h"
#include "frontends/ge/backend.h"
#include "frontends/ge/frontend.h"
#include "frontends/onnx/backend.h"
#include "frontends/onnx/cost_rules.h"
#include "frontends/onnx/frontend.h"
#include "frontends/onnx/retarget/retarget.h"
#include "frontends/onnx/run/program.h"
#include "frontends/targets/targets.h"
#include "frontends/tensorflow/backend.h"
#include "frontends/tensorflow/frontend.h"

namespace graphlens {

std::span<const Format> formats() {
  static const auto all = [] {
    register_targets();
    return std::to_array<Format>({
        {&onnx::frontend(), &onnx::backend(), onnx::cost_rules, onnx::make_program, onnx::retarget},
        {&tensorflow::frontend(), &tensorflow::backend(), common_cost_rules},
        {&ge::frontend(), &ge::backend(), common_cost_rules},
    });
  }();
  return all;
}

const Format& format_of(const Model& model) {
  return *std::ranges::find(formats(), model.dialect,
                            [](const Format& format) { return &format.backend->dialect(); });
}

bool has_pass(const Model& model, std::string_view name) {
  return std::ranges::contains(passes_of(*format_of(model).backend), name, &Pass::name);
}

}  // namespace graphlens
