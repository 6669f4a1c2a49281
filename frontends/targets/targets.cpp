#include "frontends/targets/targets.h"

#include <array>

#include "core/passes/registry.h"
#include "frontends/targets/ascend/hazards.h"
#include "frontends/targets/ascend/passes.h"
#include "frontends/targets/mindspore_lite/hazard_rules.h"
#include "frontends/targets/mindspore_lite/passes.h"
#include "frontends/targets/onnxruntime/loader.h"

namespace graphlens {

std::span<const TargetCode> target_code() {
  static constexpr auto all = std::to_array<TargetCode>({
      {"mindspore-lite", onnx::lite::register_with_formats, &onnx::lite::converter, onnx::lite::hazard_rules,
       onnx::lite::step_reports},
      {"onnxruntime", nullptr, &onnx::runtime::loader, onnx::runtime::coded_rules},
      {"ascend", ascend::register_with_formats, nullptr, ascend::hazard_rules},
  });
  return all;
}

void register_targets() {
  for (const TargetCode& target : target_code()) {
    if (target.register_with_formats != nullptr) target.register_with_formats();
    name_converter_of_new_passes(target.name);
  }
}

}  // namespace graphlens
