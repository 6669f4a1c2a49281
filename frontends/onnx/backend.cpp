#include "frontends/onnx/backend.h"

#include <algorithm>
#include <unordered_set>

#include "core/support/bytes.h"
#include "frontends/onnx/dtypes.h"
#include "frontends/onnx/frontend.h"
#include "frontends/onnx/passes/batch/change_batch.h"
#include "frontends/onnx/passes/list.h"
#include "frontends/onnx/passes/support/empty_parts.h"
#include "frontends/onnx/passes/support/splice.h"
#include "frontends/onnx/training.h"
#include "frontends/onnx/versions.h"
#include "frontends/onnx/writer/writer.h"

namespace graphlens::onnx {
namespace {

/// From this version on, an initializer need not also be an input.
constexpr std::int64_t ir_with_constant_initializers = 4;
constexpr std::int64_t ir_with_functions = 8;

std::int64_t default_opset(const Model& model) {
  const auto found = std::ranges::find(model.opsets, Name(), &OpsetImport::domain);
  return found != model.opsets.end() ? found->version : 0;
}

/// Old models had to list their weights as inputs. In a newer one, that would make them mere defaults.
void unlist_weights(Graph& graph) {
  std::unordered_set<std::uint32_t> weights;
  for (const Tensor* tensor : graph.initializers) weights.insert(tensor->name.id());
  std::erase_if(graph.inputs, [&](const Declaration* input) { return weights.contains(input->name.id()); });
}

/// Of `value_int`, `value_floats` and the like.
const Tensor* tensor_of_values(const Attribute& attribute, Store& store) {
  Tensor tensor;
  switch (attribute.type.kind) {
    case AttributeKind::integer:
      tensor = {.dtype = DType::int64, .bytes = bytes_of(attribute.integers())};
      break;
    case AttributeKind::real: tensor = {.dtype = DType::float32, .bytes = bytes_of(attribute.reals())}; break;
    case AttributeKind::string: tensor = {.dtype = DType::string, .strings = attribute.strings()}; break;
    default: return nullptr;
  }
  const std::size_t count =
      attribute.integers().size() + attribute.reals().size() + attribute.strings().size();
  if (attribute.type.is_list) tensor.dims = store.copy(std::vector{static_cast<std::int64_t>(count)});
  return store.add(tensor);
}

class OnnxBackend final : public Backend, public ResizeBackend {
 public:
  [[nodiscard]] const Dialect& dialect() const override { return frontend().dialect(); }
  [[nodiscard]] const Writer& writer() const override { return writer_; }
  [[nodiscard]] std::span<const Pass> passes() const override { return pass_list(); }

  [[nodiscard]] bool is_identity(const Node& node) const override {
    return node.op == "Identity" && node.domain.empty() && node.inputs.size() == 1 &&
           node.outputs.size() == 1 && !node.outputs.front().empty();
  }

  /// Only a custom op can be there for something else than its outputs.
  [[nodiscard]] bool has_effect(const Node& node) const override {
    return !node.domain.empty() && node.outputs.empty();
  }

  [[nodiscard]] const Tensor* literal_of(const Node& node, Store& store) const override {
    if (node.op != "Constant" || !node.domain.empty() || node.attributes.size() != 1) return nullptr;
    const Attribute& value = node.attributes.front();
    if (!value.reference.empty() || !value.flaw.empty()) return nullptr;
    return value.tensors().size() == 1 ? value.tensors().front() : tensor_of_values(value, store);
  }

  void make_literal(NodeDraft& draft, const Tensor& tensor) const override {
    draft.set_op("Constant").set_tensor("value", tensor);
  }

  void make_cast(NodeDraft& draft, DType to) const override {
    draft.set_op("Cast").set_integer("to", code_of(to));
  }

  void take_decided_branches(Rewriter& rewriter) const override { passes::take_decided_branches(rewriter); }
  void drop_failing_branches(Rewriter& rewriter) const override { passes::drop_failing_branches(rewriter); }
  void drop_misfitting_parts(Rewriter& rewriter) const override { passes::drop_misfitting_parts(rewriter); }
  void change_batch(Rewriter& rewriter, const Analysis& traced, const BatchChange& change) const override {
    passes::change_batch(rewriter, traced, change);
  }

  [[nodiscard]] std::vector<std::string_view> names_in_training(const Model& model) const override {
    return onnx::names_in_training(model);
  }

  void drop_training(Model& model) const override { onnx::drop_training(model); }

  [[nodiscard]] bool holds_initializers(const GraphEntry& graph) const override {
    return graph.function == nullptr;
  }

  [[nodiscard]] bool can_be_literal(DType dtype, std::int64_t opset) const override {
    return opset >= 9 || is_float(dtype);
  }

  void update_header(const Model& before, Model& after, bool has_new_initializers) const override {
    if (has_new_initializers) after.ir_version = std::max(after.ir_version, ir_with_constant_initializers);
    if (default_opset(after) > default_opset(before)) {
      after.ir_version = std::max(after.ir_version, ir_version_for(default_opset(after)));
    }
    if (after.functions.size() > before.functions.size()) {
      after.ir_version = std::max(after.ir_version, ir_with_functions);
    }
    if (before.ir_version < ir_with_constant_initializers &&
        after.ir_version >= ir_with_constant_initializers)
      unlist_weights(after.main);
  }

 private:
  ModelWriter writer_;
};

}  // namespace

const Backend& backend() {
  static const OnnxBackend instance;
  return instance;
}

}  // namespace graphlens::onnx
