#include "frontends/ge/backend.h"

#include <algorithm>

#include "frontends/ge/dialect.h"
#include "frontends/ge/dtypes.h"
#include "frontends/ge/op_kinds.h"
#include "frontends/ge/ports.h"
#include "frontends/ge/writer/writer.h"

namespace graphlens::ge {
namespace {

/// Where the origin was the tensor itself, it stays so.
std::span<const Declaration> reshaped(Store& store, std::span<const Declaration> stated, const Type& type) {
  const DeclaredType wanted = make_port(store, type).type;
  std::vector<Declaration> ports(stated.begin(), stated.end());
  for (Declaration& port : ports) {
    if (is_unset(port) || type_of(port.type).shape == type.shape) continue;
    TensorDescription description = description_of(port);
    description.origin.has_shape = wanted.has_shape && (description.origin.layout.empty() ||
                                                        description.origin.layout == port.type.layout);
    description.origin.dims = description.origin.has_shape ? wanted.dims : std::span<const DeclaredDim>();
    description.shape_range = description.origin_shape_range = {};
    port.type.has_shape = wanted.has_shape;
    port.type.dims = wanted.dims;
    port.description = store.add(description);
  }
  return store.copy(ports);
}

class GeBackend final : public Backend {
 public:
  [[nodiscard]] const Dialect& dialect() const override { return ge::dialect(); }
  [[nodiscard]] const Writer& writer() const override { return writer_; }

  /// The compiler's own Identity nodes are copies that keep two tensors' memory apart.
  [[nodiscard]] bool is_identity(const Node& node) const override {
    return node.op == "Identity" && node.inputs.size() == 1 && !node.inputs.front().empty() &&
           node.outputs.size() == 1 && !is_compiled(node) &&
           node.integer("_cannot_be_deleted").value_or(0) == 0;
  }

  [[nodiscard]] bool has_effect(const Node& node) const override { return dialect().has_effect(node); }

  [[nodiscard]] const Tensor* literal_of(const Node& node, Store& /*store*/) const override {
    const Attribute* value = is_constant_op(node.op.text()) ? node.attribute("value") : nullptr;
    if (value == nullptr || value->tensors().size() != 1) return nullptr;
    return value->tensors().front()->place != DataPlace::absent ? value->tensors().front() : nullptr;
  }

  void make_literal(NodeDraft& draft, const Tensor& tensor) const override {
    draft.set_op("Const").set_tensor("value", tensor);
  }
  void make_cast(NodeDraft& draft, DType to) const override {
    draft.set_op("Cast").set_integer("dst_type", api_number(to));
  }

  void make_input(NodeDraft& draft, const Type& type, std::size_t position) const override {
    if (role_of_op(draft.op.text()) != NodeRole::input) {
      draft.set_op("Data");
      draft.inputs = {Name()};
      draft.details.input_ports = draft.details.output_ports = {};
    }
    if (draft.details.output_ports.empty()) {
      set_ports(draft, {&type, 1}, {&type, 1});
    } else {
      draft.details.input_ports = reshaped(draft.store(), draft.details.input_ports, type);
      draft.details.output_ports = reshaped(draft.store(), draft.details.output_ports, type);
    }
    draft.set_integer("index", static_cast<std::int64_t>(position));
  }

  bool make_output(NodeDraft& draft) const override {
    draft.set_op("NetOutput");
    return true;
  }

  void state_types(NodeDraft& draft, std::span<const Type> inputs,
                   std::span<const Type> outputs) const override {
    if (role_of_op(draft.op.text()) != NodeRole::input) set_ports(draft, inputs, outputs);
  }

  [[nodiscard]] bool holds_initializers(const GraphEntry& /*graph*/) const override { return false; }
  void update_header(const Model& /*before*/, Model& /*after*/,
                     bool /*has_new_initializers*/) const override {}

 private:
  ModelWriter writer_;
};

}  // namespace

const Backend& backend() {
  static const GeBackend instance;
  return instance;
}

}  // namespace graphlens::ge
