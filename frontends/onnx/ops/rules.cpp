#include "frontends/onnx/ops/rules.h"

#include <algorithm>
#include <ranges>
#include <utility>

namespace graphlens::onnx {
namespace {

bool is_among(std::string_view name, std::string_view names) {
  return std::ranges::any_of(std::views::split(names, ' '),
                             [&](const auto& word) { return std::string_view(word) == name; });
}

/// Of a vector, libonnx makes a vector, where onnxruntime and ONNX's reference make a row.
void mend_array_feature_extractor(OpSchema& schema) {
  schema.infer = [standard = std::move(schema.infer)](OpContext& op) {
    standard(op);
    if (op.shape(0) && op.shape(0)->size() == 1)
      op.set_shape(0, Dims{1, op.shape(1) ? product(*op.shape(1)) : Dim()});
  };
}

}  // namespace

void add_own_knowledge(OpSchema& schema) {
  if (schema.domain == "ai.onnx.ml" && schema.name == "ArrayFeatureExtractor")
    mend_array_feature_extractor(schema);
  if (!schema.domain.empty()) return;
  for (const auto rules : {elementwise_rules(), generator_rules(), reshaping_rules(), slicing_rules(),
                           gathering_rules(), resizing_rules(), detection_rules(), reduction_rules(),
                           matrix_rules(), window_rules(), normalization_rules(), recurrent_rules(),
                           quantization_rules(), signal_rules(), container_rules(), control_flow_rules()}) {
    for (const Rule& rule : rules) {
      if (schema.since_version >= rule.since_version && is_among(schema.name, rule.ops))
        schema.infer = rule.infer;
    }
  }
  schema.is_pure = !is_among(
      schema.name,
      "RandomNormal RandomNormalLike RandomUniform RandomUniformLike Multinomial Bernoulli Dropout");
  schema.stays_on_constants = is_among(schema.name, "QuantizeLinear DequantizeLinear");
  schema.takes_any_attribute = schema.name == "LayerNormalization";
  for (Port& port : schema.inputs) {
    if (port.name.ends_with("_zero_point") || port.name.ends_with("_scale"))
      port.wrong_type = Code::quantization;
  }
}

}  // namespace graphlens::onnx
