#include "frontends/onnx/dialect.h"

#include "core/ops/verify.h"
#include "core/query/multiply_adds.h"
#include "frontends/onnx/checks/checks.h"
#include "frontends/onnx/dtypes.h"
#include "frontends/onnx/ops/catalogue.h"
#include "frontends/onnx/pytorch_origin.h"
#include "frontends/onnx/training.h"
#include "frontends/onnx/versions.h"

namespace graphlens::onnx {
namespace {

std::vector<OpFinder> op_finders;

class OnnxDialect final : public Dialect {
 public:
  [[nodiscard]] std::string_view name() const override { return "onnx"; }
  [[nodiscard]] WiringRules wiring_rules() const override { return {}; }

  [[nodiscard]] OpLookup find_op(std::string_view domain, std::string_view op,
                                 std::int64_t version) const override {
    for (const OpFinder find : op_finders) {
      if (const OpSchema* schema = find(domain, op, version)) return {schema};
    }
    return onnx::find_op(domain, op, version);
  }

  [[nodiscard]] AssumedVersion assumed_version(const Model& model, std::string_view domain) const override {
    if (!has_opset_imports(model.ir_version)) return {};
    return {.version = usual_opset(domain, model.ir_version), .is_guess = true};
  }

  [[nodiscard]] Conventions conventions_for(const Node& /*node*/) const override {
    const auto explain = [](const OpContext& op, std::string_view name) {
      return Conventions::Explanation{attribute_history(op.schema(), name)};
    };
    return {.explain_unknown_attribute = explain, .dtype_numbered = dtype_from_code};
  }

  [[nodiscard]] bool may_feed_initializers(const Model& model) const override {
    return !initializers_must_be_inputs(model.ir_version);
  }

  [[nodiscard]] bool is_literal(const Node& node) const override {
    return node.op == "Constant" && node.domain.empty();
  }

  [[nodiscard]] const Attribute* plain_value_of(const Node& literal) const override {
    for (const Attribute& value : literal.attributes) {
      const bool has_items = !value.integers().empty() || !value.reals().empty() || !value.strings().empty();
      if (has_items || (value.type.is_list && value.reference.empty())) return &value;
    }
    return nullptr;
  }

  [[nodiscard]] SourceOrigin origin_of(const Node& node) const override { return pytorch_origin(node); }

  [[nodiscard]] Dim multiply_adds(const Analysis& analysis, NodeId node) const override {
    return multiply_adds_by_rule(analysis, node);
  }

  void check(const Analysis& analysis, std::vector<Diagnostic>& found) const override {
    for (const auto run : {check_ir_version, check_opset_imports, check_declared_types, check_functions,
                           check_annotations, excuse_dead_branches, merge_float32_leftovers}) {
      run(analysis, found);
    }
  }

  void review(const Analysis& analysis, std::vector<Diagnostic>& found) const override {
    spare_what_training_needs(analysis, found);
  }
};

}  // namespace

void register_ops(OpFinder finder) { op_finders.push_back(finder); }

const Dialect& dialect() {
  static const OnnxDialect instance;
  return instance;
}

}  // namespace graphlens::onnx
