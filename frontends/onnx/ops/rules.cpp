#include "frontends/onnx/ops/rules.h"

#include <algorithm>
#include <ranges>
#include <utility>

namespace graphlens::onnx {
namespace {

using ops::is_among;

/// Of a vector, libonnx makes a vector, where onnxruntime and ONNX's reference make a row.
void mend_array_feature_extractor(OpSchema& schema) {
  schema.infer = [standard = std::move(schema.infer)](OpContext& op) {
    standard(op);
    if (op.shape(0) && op.shape(0)->size() == 1)
      op.set_shape(0, Dims{1, op.shape(1) ? product(*op.shape(1)) : Dim()});
  };
}

/// libonnx's rules pass symbols on, but do not say what they need of them.
void leave_sizes_undecided(OpSchema& schema) {
  constexpr std::string_view takes_any_size =
      "Bernoulli BitCast BlackmanWindow Compress DecodeImage EyeLike HammingWindow HannWindow "
      "MelWeightMatrix Multinomial Optional OptionalHasElement RandomNormal RandomNormalLike RandomUniform "
      "RandomUniformLike RegexFullMatch SequenceConstruct SequenceEmpty SequenceLength StringSplit Unique";
  if (is_among(schema.name, takes_any_size)) return;
  // The rows of a table are independent in every op of classical machine learning.
  const std::size_t first_axis = schema.domain == "ai.onnx.ml" ? 1 : 0;
  schema.infer = [standard = std::move(schema.infer), first_axis](OpContext& op) {
    if (standard) standard(op);
    const auto is_open = [&](const FactPtr& input) {
      return input && (input->type.element ||
                       std::ranges::any_of(trailing_shape(input->type.shape, first_axis).value_or(Dims()),
                                           &Dim::is_symbolic));
    };
    if (std::ranges::any_of(op.inputs(), is_open)) op.remarks().requirements.push_back({Cause::unknown_rule});
  };
}

}  // namespace

void expect_vector(OpContext& op, std::size_t slot) {
  const Shape& shape = op.shape(slot);
  if (!op.input(slot).elements && is_integer(op.dtype(slot))) require_rank(op, slot, 1);
  if (!shape || shape->size() == 1) return;
  op.report({.message = fmt::format("needs rank 1 as {} by the specification, but is given {}",
                                    describe_input(op, slot), op.show(slot)),
             .blames = {Blame::shape(slot)},
             .severity = Severity::warning,
             .help = "onnxruntime reads it as a flat list; other runtimes may refuse it."});
}

void add_own_knowledge(OpSchema& schema) {
  if (schema.domain == "ai.onnx.ml" && schema.name == "ArrayFeatureExtractor")
    mend_array_feature_extractor(schema);
  const ops::Rule rule =
      !schema.domain.empty()
          ? nullptr
          : ops::find_rule({attention_rules(), container_rules(), control_flow_rules(), elementwise_rules(),
                            image_rules(), normalization_rules(), quantization_rules(), recent_rules(),
                            recurrent_rules(), reduction_rules(), tensor_rules(), window_rules()},
                           schema.name, schema.since_version);
  if (rule != nullptr) {
    schema.infer = rule;
  } else {
    leave_sizes_undecided(schema);
  }
  if (!schema.domain.empty()) return;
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
