#include "frontends/onnx/plugin/libonnx_inference.h"

#include <onnx/defs/schema.h>

#include <algorithm>
#include <list>
#include <map>
#include <optional>
#include <utility>

#include "core/ir/graph.h"
#include "frontends/onnx/dtypes.h"
#include "frontends/onnx/plugin/libonnx_types.h"

namespace graphlens::onnx {
namespace {

namespace pb = ::onnx;

bool has_dtypes(const Type& type) {
  if (type.is_tensor()) return type.dtype != DType::unknown;
  return type.kind == TypeKind::opaque || (type.element && has_dtypes(*type.element));
}

std::optional<pb::TensorProto> contents_of(const Fact& fact) {
  const auto dims = fact.type.shape ? numbers_of(*fact.type.shape) : std::nullopt;
  const auto numbers = fact.elements ? numbers_of(*fact.elements) : std::nullopt;
  if (!dims || (!numbers && !fact.reals)) return std::nullopt;
  pb::TensorProto tensor;
  tensor.set_data_type(code_of(fact.type.dtype));
  tensor.mutable_dims()->Add(dims->begin(), dims->end());
  if (numbers && fact.type.dtype == DType::int64) {
    tensor.mutable_int64_data()->Add(numbers->begin(), numbers->end());
  } else if (numbers && fact.type.dtype == DType::int32) {
    for (const std::int64_t number : *numbers) tensor.add_int32_data(static_cast<std::int32_t>(number));
  } else if (fact.reals && fact.type.dtype == DType::float32) {
    for (const double real : *fact.reals) tensor.add_float_data(static_cast<float>(real));
  } else if (fact.reals && fact.type.dtype == DType::float64) {
    tensor.mutable_double_data()->Add(fact.reals->begin(), fact.reals->end());
  } else {
    return std::nullopt;
  }
  return tensor;
}

class SubgraphInferencer final : public pb::GraphInferencer {
 public:
  SubgraphInferencer(const Graph& graph, const OpContext& op, TypeBridge& bridge)
      : graph_(graph), op_(op), bridge_(bridge) {}

  std::vector<const pb::TypeProto*> doInferencing(
      const std::vector<const pb::TypeProto*>& input_types,
      const std::vector<const pb::TensorProto*>& /*input_data*/) override {
    if (input_types.size() != graph_.inputs.size()) {
      op_.fail(Code::subgraph_signature, {}, "passes {} values to its body, which takes {}",
               input_types.size(), graph_.inputs.size());
    }
    std::vector<FactPtr> inputs;
    inputs.reserve(input_types.size());
    for (const pb::TypeProto* type : input_types)
      inputs.push_back(type != nullptr ? share({bridge_.from_proto(*type)}) : unknown_fact());
    std::vector<const pb::TypeProto*> types;
    for (const FactPtr& output : op_.subgraphs().run(graph_, inputs, SubgraphRunner::Mode::certain)) {
      // No types at all is how libonnx is told that nothing is known.
      if (!has_dtypes(output->type)) return {};
      bridge_.to_proto(output->type, outputs_.emplace_back());
      types.push_back(&outputs_.back());
    }
    return types;
  }

 private:
  const Graph& graph_;
  const OpContext& op_;
  TypeBridge& bridge_;
  std::list<pb::TypeProto> outputs_;
};

class Context final : public pb::InferenceContext {
 public:
  explicit Context(const OpContext& op)
      : op_(op), inputs_(op.input_count()), contents_(op.input_count()), outputs_(op.output_count()) {
    for (std::size_t slot = 0; slot < inputs_.size(); ++slot) {
      bridge_.to_proto(op.input(slot).type, inputs_[slot]);
      contents_[slot] = contents_of(op.input(slot));
    }
  }

  const pb::AttributeProto* getAttribute(const std::string& name) const override {
    const Attribute* attribute = op_.attribute(name);
    if (attribute == nullptr) return nullptr;
    const auto [entry, is_new] = attributes_.try_emplace(name);
    if (is_new) to_proto(*attribute, entry->second);
    return &entry->second;
  }
  std::size_t getNumInputs() const override { return inputs_.size(); }
  const pb::TypeProto* getInputType(std::size_t slot) const override {
    return op_.has_input(slot) ? &inputs_[slot] : nullptr;
  }
  const pb::TensorProto* getInputData(std::size_t slot) const override {
    if (slot >= contents_.size()) return nullptr;
    const std::optional<pb::TensorProto>& contents = contents_[slot];
    return contents ? &*contents : nullptr;
  }
  std::size_t getNumOutputs() const override { return outputs_.size(); }
  pb::TypeProto* getOutputType(std::size_t slot) override { return &outputs_.at(slot); }
  bool hasOutput(std::size_t slot) override { return slot < outputs_.size(); }
  pb::GraphInferencer* getGraphAttributeInferencer(const std::string& name) override {
    const Attribute* attribute = op_.attribute(name);
    if (attribute == nullptr || attribute->graphs().empty()) return nullptr;
    return &subgraphs_.emplace_back(*attribute->graphs().front(), op_, bridge_);
  }
  const pb::SparseTensorProto* getInputSparseData(std::size_t /*slot*/) const override { return nullptr; }
  const pb::TensorShapeProto* getSymbolicInput(std::size_t /*slot*/) const override { return nullptr; }

  [[nodiscard]] Type output_type(std::size_t slot) const { return bridge_.from_proto(outputs_[slot]); }

 private:
  void to_proto(const Attribute& attribute, pb::AttributeProto& proto) const {
    const bool is_list = attribute.type.is_list;
    for (const std::int64_t value : attribute.integers())
      is_list ? proto.add_ints(value) : proto.set_i(value);
    for (const float value : attribute.reals()) is_list ? proto.add_floats(value) : proto.set_f(value);
    for (const std::string_view value : attribute.strings())
      *(is_list ? proto.add_strings() : proto.mutable_s()) = value;
    for (const DeclaredType& type : attribute.types())
      bridge_.to_proto(type_of(type), *(is_list ? proto.add_type_protos() : proto.mutable_tp()));
    for (const Tensor* tensor : attribute.tensors()) {
      pb::TensorProto& written = *(is_list ? proto.add_tensors() : proto.mutable_t());
      written.set_data_type(code_of(tensor->dtype));
      written.mutable_dims()->Add(tensor->dims.begin(), tensor->dims.end());
      if (has_raw_data_in_memory(*tensor)) written.set_raw_data(std::string(tensor->bytes));
    }
    for (const Graph* graph : attribute.graphs())
      signature_to_proto(*graph, *(is_list ? proto.add_graphs() : proto.mutable_g()));
    proto.set_type(static_cast<pb::AttributeProto::AttributeType>(code_of(attribute.type)));
  }

  /// The nodes are left out: they run through `SubgraphInferencer`.
  void signature_to_proto(const Graph& graph, pb::GraphProto& proto) const {
    const auto copy = [&](const Declaration& declaration, pb::ValueInfoProto& value) {
      value.set_name(std::string(declaration.name.text()));
      bridge_.to_proto(type_of(declaration.type), *value.mutable_type());
    };
    for (const Declaration* input : graph.inputs) copy(*input, *proto.add_input());
    for (const Declaration* output : graph.outputs) copy(*output, *proto.add_output());
  }

  const OpContext& op_;
  mutable TypeBridge bridge_;
  std::vector<pb::TypeProto> inputs_;
  std::vector<std::optional<pb::TensorProto>> contents_;
  std::vector<pb::TypeProto> outputs_;
  mutable std::map<std::string, pb::AttributeProto> attributes_;
  std::list<SubgraphInferencer> subgraphs_;
};

[[noreturn]] void fail_as_reported(const OpContext& op, std::string_view report) {
  const bool is_about_types = report.starts_with("[TypeInferenceError]");
  if (const std::size_t end = report.find("] "); report.starts_with('[') && end != std::string_view::npos)
    report.remove_prefix(end + 2);
  while (report.ends_with('.') || report.ends_with(' ')) report.remove_suffix(1);
  std::string inputs;
  std::vector<Blame> blames;
  for (std::size_t slot = 0; slot < op.input_count(); ++slot) {
    if (!op.has_input(slot)) continue;
    inputs += fmt::format("{}{}", inputs.empty() ? " on " : ", ", op.show(slot));
    blames.push_back(is_about_types ? Blame::dtype(slot) : Blame::shape(slot));
  }
  const bool is_about_attribute =
      report.contains("ttribute") && !report.contains("rank") && !report.contains("dimension");
  const Code about_inputs = is_about_types ? Code::type_mismatch : Code::shape_mismatch;
  throw RuleFailure({.code = is_about_attribute ? Code::invalid_attribute : about_inputs,
                     .message = fmt::format("cannot run{}: {}", inputs, report),
                     .blames = std::move(blames),
                     .part = Part::op});
}

const pb::OpSchema* libonnx_schema(const OpSchema& schema) {
  return pb::OpSchemaRegistry::Schema(schema.name, static_cast<int>(schema.since_version), schema.domain);
}

/// Whether the node uses nothing that an older version of its op lacks.
bool fits_older_version(const OpContext& op, const pb::OpSchema& older) {
  return std::cmp_less_equal(op.input_count(), older.max_input()) &&
         std::ranges::all_of(op.attributes(), [&](const Attribute& attribute) {
           return older.attributes().contains(std::string(attribute.name.text()));
         });
}

}  // namespace

std::string libonnx_doc(const OpSchema& schema) {
  const pb::OpSchema* found = libonnx_schema(schema);
  return found != nullptr && found->doc() != nullptr ? found->doc() : "";
}

void infer_with_libonnx(OpContext& op) {
  const pb::OpSchema* schema = libonnx_schema(op.schema());
  if (schema == nullptr || !schema->has_type_and_shape_inference_function()) return;
  // An older version's function still gives shapes, but what it refuses may have become valid.
  const bool is_same_version = schema->since_version() == op.version();
  if (!is_same_version && !fits_older_version(op, *schema)) return;
  // TreeEnsemble's reads the first size of this without a look at its rank.
  if (const Attribute* weights = op.attribute("leaf_weights");
      weights != nullptr && !weights->tensors().empty() && weights->tensors().front()->dims.empty())
    op.fail_attribute("leaf_weights", "as a scalar, but it must be a vector");

  // These functions take a missing type for a fault, and some a missing shape for that of a scalar.
  bool has_all_shapes = true;
  for (std::size_t slot = 0; slot < op.input_count(); ++slot) {
    if (!op.has_input(slot)) continue;
    if (!has_dtypes(op.input(slot).type)) return;
    has_all_shapes &= !op.input(slot).type.is_tensor() || op.shape(slot).has_value();
  }

  Context context(op);
  try {
    schema->GetTypeAndShapeInferenceFunction()(context);
  } catch (const pb::InferenceError& error) {
    if (has_all_shapes && is_same_version) fail_as_reported(op, error.what());
    return;
  } catch (const std::logic_error&) {
    return;
  } catch (const std::runtime_error&) {
    // Not a verdict on the node: the function met something that it does not handle.
    return;
  }
  for (std::size_t slot = 0; slot < op.output_count(); ++slot) {
    op.output(slot).type = refine(context.output_type(slot), op.output(slot).type);
  }
}

}  // namespace graphlens::onnx
