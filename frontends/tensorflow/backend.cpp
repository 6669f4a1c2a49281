#include "frontends/tensorflow/backend.h"

#include <array>
#include "core/passes/generic/list.h"
#include "core/types/type.h"
#include "frontends/tensorflow/dialect.h"
#include "frontends/tensorflow/writer/writer.h"

namespace graphlens::tensorflow {
namespace {

/// A GraphDef has no symbols, and a preview must show what would be written.
DeclaredType stated_shape(Store& store, const Type& type) {
  DeclaredType shape = declare(store, Type::tensor(DType::unknown, type.shape));
  std::vector<DeclaredDim> dims;
  for (const DeclaredDim& dim : shape.dims) dims.push_back({dim.size});
  shape.dims = store.copy(dims);
  return shape;
}

bool states_result_shapes(std::string_view op) {
  if (constexpr std::string_view prefix = "Stateless"; op.starts_with(prefix))
    op.remove_prefix(prefix.size());
  return op == "If" || op == "Case" || op == "While";
}

class TensorFlowBackend final : public Backend {
 public:
  [[nodiscard]] const Dialect& dialect() const override { return tensorflow::dialect(); }
  [[nodiscard]] const Writer& writer() const override { return writer_; }

  [[nodiscard]] std::span<const Pass> passes() const override {
    static const std::array own{fold_constants_pass()};
    return own;
  }

  [[nodiscard]] bool is_identity(const Node& node) const override {
    return node.op == "Identity" && node.domain.empty() && node.inputs.size() == 1;
  }

  [[nodiscard]] bool has_effect(const Node& node) const override { return dialect().has_effect(node); }

  [[nodiscard]] const Tensor* literal_of(const Node& node, Store& /*store*/) const override {
    const Attribute* value = dialect().is_literal(node) ? node.attribute("value") : nullptr;
    return value != nullptr && value->tensors().size() == 1 ? value->tensors().front() : nullptr;
  }

  void make_literal(NodeDraft& draft, const Tensor& tensor) const override {
    draft.set_op("Const").set_dtype("dtype", tensor.dtype).set_tensor("value", tensor);
  }

  void make_cast(NodeDraft& draft, DType to) const override { draft.set_op("Cast").set_dtype("DstT", to); }

  void make_input(NodeDraft& draft, const Type& type, std::size_t /*position*/) const override {
    if (dialect().role_of(draft.op.text()) != NodeRole::input) {
      draft.attributes.clear();
      draft.forget_encoding().set_op("Placeholder").set_dtype("dtype", type.dtype);
    }
    const DeclaredType shape = stated_shape(draft.store(), type);
    const bool has_shape_attribute = draft.op != "_Arg";
    if (has_shape_attribute) draft.set_shape("shape", shape);
    // In an old graph, a Placeholder's empty shape means any shape.
    const bool needs_port = !has_shape_attribute || (shape.has_shape && shape.dims.empty());
    if (needs_port || !draft.details.output_ports.empty())
      draft.details.output_ports = {draft.store().add(Declaration{.type = shape}), 1};
  }

  void state_types(NodeDraft& draft, std::span<const Type> inputs,
                   std::span<const Type> outputs) const override {
    if (states_result_shapes(draft.op.text())) {
      std::vector<DeclaredType> shapes;
      for (const Type& type : outputs) shapes.push_back(stated_shape(draft.store(), type));
      draft.set({.name = draft.store().intern("output_shapes"),
                 .type = {AttributeKind::shape, true},
                 .values = draft.store().copy(shapes)});
    }
    if (inputs.empty()) return;
    if (draft.op == "Identity") draft.set_dtype("T", inputs.front().dtype);
    if (draft.op == "Cast") draft.set_dtype("SrcT", inputs.front().dtype);
  }

  [[nodiscard]] bool holds_initializers(const GraphEntry& /*graph*/) const override { return false; }

  void update_header(const Model& /*before*/, Model& /*after*/,
                     bool /*has_new_initializers*/) const override {}

 private:
  GraphWriter writer_;
};

}  // namespace

const Backend& backend() {
  static const TensorFlowBackend instance;
  return instance;
}

}  // namespace graphlens::tensorflow
