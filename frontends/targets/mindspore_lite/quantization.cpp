#include "frontends/targets/mindspore_lite/quantization.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include "frontends/targets/mindspore_lite/nodes.h"
#include "frontends/targets/mindspore_lite/passes.h"

namespace graphlens::onnx::lite {
namespace {

struct Parameters {
  std::vector<float> scales{1};
  Integers zero_points{0};
  std::optional<std::int64_t> bits;
};

/// ONNX lets any node have attributes that start with two underscores.
void attach(Rewriter& rewriter, NodeId node, std::string_view side, std::size_t slot,
            const Parameters& parameters) {
  const auto name = [&](std::string_view part) { return fmt::format("__{}{}_{}", side, slot, part); };
  NodeDraft& draft = rewriter.edit(node).set_reals(name("scale"), parameters.scales);
  draft.set_integers(name("zero_point"), parameters.zero_points);
  if (parameters.bits) draft.set_integer(name("bits"), *parameters.bits);
}

std::vector<float> floats_of(const Array& array) {
  std::vector<float> values(array.size());
  for (std::size_t at = 0; at < values.size(); ++at) values[at] = static_cast<float>(array.real(at));
  return values;
}

Parameters parameters_from(Rewriter& rewriter, const QuantSource& source) {
  const auto read = [&](ValueId value) {
    const ValueEntry& entry = rewriter.index()[value];
    const Tensor* tensor = entry.initializer != nullptr ? entry.initializer : rewriter.constant(value);
    if (tensor == nullptr || tensor->sparse != nullptr || element_count(tensor->dims) == 0)
      throw NearMiss("its quantization parameter '{}' is not a constant", entry.name);
    return array_of(rewriter.model(), *tensor);
  };
  Parameters parameters;
  if (const Node* node = source.stated_by)
    parameters = {{real_of(*node, "Y_scale", 1)}, {node->integer("Y_zero_point").value_or(0)}};
  if (source.scale) parameters.scales = floats_of(read(source.scale));
  if (source.zero_point) parameters.zero_points = read(source.zero_point).integers();
  return parameters;
}

/// From `scale`, `offset` and `quant_bit`, unless the op gives `scale` a meaning of its own.
std::optional<Parameters> stated_parameters(const Node& node, const OpSchema* schema) {
  const auto has = [&](std::string_view name) {
    return node.attribute(name) != nullptr && (schema == nullptr || schema->attribute(name) == nullptr);
  };
  if (node.op == "ScaledMaskedSoftmax" || !(has("scale") || has("offset") || has("quant_bit")))
    return std::nullopt;
  return Parameters{{real_of(node, "scale", 1)},
                    Array::filled(DType::int64, {1}, real_of(node, "offset", 0)).integers(),
                    node.integer("quant_bit")};
}

void gather_for(Rewriter& rewriter, NodeId id, const QuantSources& sources) {
  const Node& node = rewriter.index()[id];
  const std::optional<Parameters> stated = stated_parameters(node, rewriter.schema(id));
  for (const auto& [side, names] : {std::pair("input", node.inputs), std::pair("output", node.outputs)}) {
    for (std::size_t slot = 0; slot < names.size(); ++slot) {
      if (const QuantSource source = sources.of(names[slot])) {
        attach(rewriter, id, side, slot, parameters_from(rewriter, source));
      } else if (slot == 0 && stated) {
        attach(rewriter, id, side, slot, *stated);
      }
    }
  }
}

/// The scale and zero point of a QuantizeLinear or a DequantizeLinear.
class Quantizer {
 public:
  explicit Quantizer(const Op& op)
      : scales_(op.read(1, "scale")),
        zero_points_(op.input(2) ? op.read(2, "zero point") : Array(DType::uint8, scales_.dims())),
        axis_(op.integer("axis", 1)) {
    if (op.integer("block_size", 0) != 0) throw NearMiss("it quantizes in blocks");
    if (scales_.size() != zero_points_.size()) throw NearMiss("its scale and its zero point differ in size");
  }

  [[nodiscard]] DType dtype() const { return zero_points_.dtype(); }
  [[nodiscard]] DType real_dtype() const { return scales_.dtype(); }
  [[nodiscard]] bool is_like(const Quantizer& other) const {
    return scales_.raw() == other.scales_.raw() && zero_points_.integers() == other.zero_points_.integers() &&
           (scales_.size() == 1 || axis_ == other.axis_);
  }

  /// MindSpore has only signed ones.
  [[nodiscard]] Parameters parameters(DType stored) const {
    Parameters parameters{floats_of(scales_), zero_points_.integers()};
    for (std::int64_t& zero : parameters.zero_points) zero -= stored == DType::uint8 ? 128 : 0;
    return parameters;
  }

  [[nodiscard]] Array quantize(const Array& x) const {
    const float low = dtype() == DType::int8 ? -128 : 0;
    return map(x, dtype(), [&](float value, float scale, float zero) {
      return std::clamp(std::nearbyint(value / scale) + zero, low, low + 255);
    });
  }
  [[nodiscard]] Array dequantize(const Array& x) const {
    return map(x, real_dtype(), [](float value, float scale, float zero) { return (value - zero) * scale; });
  }

 private:
  template <class Function>
  [[nodiscard]] Array map(const Array& x, DType to, Function function) const {
    Array result(to, x.dims());
    if (result.size() == 0) return result;
    const auto stride = static_cast<std::size_t>(
        scales_.size() > 1 ? strides_of(x.dims())[axis_in(axis_, x.dims().size())] : 1);
    const std::vector<float> scales = floats_of(scales_);
    const std::vector<float> zero_points = floats_of(zero_points_);
    if (scales.empty()) throw NearMiss("it has no scale");
    for (std::size_t at = 0; at < x.size(); ++at) {
      const std::size_t channel = at / stride % scales.size();
      result.set_real(at, function(static_cast<float>(x.real(at)), scales[channel], zero_points[channel]));
    }
    return result;
  }

  Array scales_;
  Array zero_points_;
  std::int64_t axis_;
};

bool is_quantizer(const Node& node) { return is_named(node, {"QuantizeLinear", "DequantizeLinear"}); }

void attach_to_readers(const Op& op, const Parameters& parameters) {
  const Index& index = op.rewriter().index();
  for (const Use& use : index.uses(op.output())) {
    if (!is_quantizer(index[use.node])) attach(op.rewriter(), use.node, "input", use.slot, parameters);
  }
}

bool is_only_a_bias(const Op& op) {
  const Index& index = op.rewriter().index();
  const auto uses = index.uses(op.output());
  return !uses.empty() && std::ranges::all_of(uses, [&](const Use& use) {
    return use.slot == 2 && is_onnx(index[use.node], {"Conv", "ConvTranspose", "Gemm"});
  });
}

void store_result(const Op& op, const Array& array) {
  const Tensor tensor = tensor_of(op.rewriter(), array);
  op.rewriter().set_constant(op.id(), {&tensor, 1});
}

void bypass_pair(const Op& quantize, const Op& dequantize, const Quantizer& second, bool is_for_ascend) {
  Rewriter& rewriter = quantize.rewriter();
  const Quantizer first(quantize);
  if (!quantize.input(2) || (first.dtype() != DType::int8 && first.dtype() != DType::uint8))
    throw NearMiss("the converter takes only a zero point of int8 or uint8");
  if (!first.is_like(second)) throw NearMiss("its parameters are not those of the QuantizeLinear before it");
  const DType given = quantize.input_type(0).dtype;
  if (given != DType::unknown && given != second.real_dtype())
    throw NearMiss("the pair turns {} into {}", given, second.real_dtype());

  const Parameters parameters = first.parameters(first.dtype());
  if (quantize.constant(0) != nullptr && !is_only_a_bias(dequantize)) {
    const Array stored = first.quantize(quantize.read(0, "weight"));
    if (!is_for_ascend) {
      store_result(dequantize, second.dequantize(stored));
    } else {
      if (!rewriter.is_edited(quantize.id())) store_result(quantize, stored);
      attach(rewriter, dequantize.id(), "input", 0, parameters);
    }
  } else {
    const NodeId producer = rewriter.index()[quantize.input(0)].producer;
    if (producer && quantize.constant(0) == nullptr && !is_quantizer(rewriter.index()[producer]))
      attach(rewriter, producer, "output", rewriter.index().outputs(producer).position_of(quantize.input(0)),
             parameters);
    rewriter.bypass(dequantize.id(), quantize.input(0));
  }
  attach_to_readers(dequantize, parameters);
}

void bypass_dequantize(const Op& op, const std::vector<NodeId>& sound_nodes, bool is_for_ascend) {
  if (op.rewriter().schema(op.id()) == nullptr) return;
  const Index& index = op.rewriter().index();
  const Quantizer quantizer(op);
  if (const DType made = op.output_type().dtype; made != DType::unknown && made != quantizer.real_dtype())
    throw NearMiss("its result has not the dtype of its scale");
  const NodeId producer = index[op.input(0)].producer;
  if (producer && is_named(index[producer], {"QuantizeLinear"}) &&
      op.rewriter().schema(producer) != nullptr && std::ranges::binary_search(sound_nodes, producer)) {
    bypass_pair(Op(op.rewriter(), producer), op, quantizer, is_for_ascend);
    return;
  }
  if (op.constant(0) == nullptr)
    throw NearMiss("'{}' is no constant, and no QuantizeLinear's result", op.input_name(0));
  if (!is_for_ascend) store_result(op, quantizer.dequantize(op.read(0, "weight")));
  if (!is_for_ascend) attach_to_readers(op, quantizer.parameters(op.constant(0)->dtype));
}

}  // namespace

bool has_quant_params(const Node& node) {
  return std::ranges::any_of(node.attributes, [](const Attribute& attribute) {
    return attribute.name.text().starts_with("__input") || attribute.name.text().starts_with("__output");
  });
}

QuantSources::QuantSources(const Index& index) {
  const Store& store = index.model().store;
  std::unordered_map<std::uint32_t, ValueId> values;
  const bool has_annotations = !index.model().main.annotations.empty();
  for (const ValueId value : index[main_graph].values) {
    const std::string_view name = index[value].name.text();
    if (has_annotations && !name.empty()) values.emplace(index[value].name.id(), value);
    for (const auto& [prefix, field] :
         {std::pair(std::string_view("scale_"), &QuantSource::scale),
          std::pair(std::string_view("zero_point_"), &QuantSource::zero_point)}) {
      const Name subject = name.starts_with(prefix) ? store.find(name.substr(prefix.size())) : Name();
      if (!subject.empty()) by_name_[subject.id()].*field = value;
    }
  }
  for (const NodeId id :
       mentions(index.model(), {"Y_scale", "Y_zero_point"}) ? index.nodes() : IdRange<NodeId>()) {
    const Node& node = index[id];
    if (!node.outputs.empty() &&
        (node.attribute("Y_scale") != nullptr || node.attribute("Y_zero_point") != nullptr))
      by_name_[node.outputs.front().id()].stated_by = &node;
  }
  for (const QuantizationAnnotation& annotation : index.model().main.annotations) {
    const QuantSource source{values[annotation.scale.id()], values[annotation.zero_point.id()]};
    if (source) by_name_[annotation.value.id()] = source;
  }
}

QuantSource QuantSources::of(Name value) const {
  const auto found = by_name_.find(value.id());
  return found != by_name_.end() && !value.empty() ? found->second : QuantSource();
}

void gather_quant_params(Rewriter& rewriter, const PassOptions& /*options*/) {
  const Index& index = rewriter.index();
  const QuantSources sources(index);
  if (sources.empty() && !mentions(rewriter.model(), {"scale", "offset", "quant_bit"})) return;
  // They are gathered once, from the nodes as they were read.
  if (std::ranges::any_of(index.nodes(), [&](NodeId node) { return has_quant_params(index[node]); })) return;
  for (const NodeId node : rewritable_nodes(rewriter)) {
    if (index[node].op == "Constant") continue;
    Op(rewriter, node).attempt([&](const Op& op) { gather_for(rewriter, op.id(), sources); });
  }
}

void adjust_quantize_linear(Rewriter& rewriter, const PassOptions& options) {
  if (!mentions(rewriter.model(), {"DequantizeLinear"})) return;
  const std::vector<NodeId> sound_nodes = rewritable_nodes(rewriter);
  for_each_named(rewriter, {"DequantizeLinear"},
                 [&](const Op& op) { bypass_dequantize(op, sound_nodes, options.flag("ascend")); });
}

}  // namespace graphlens::onnx::lite
