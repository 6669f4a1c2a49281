#include "frontends/tensorflow/dialect.h"

#include "core/ops/verify.h"
#include "core/query/multiply_adds.h"
#include "frontends/tensorflow/checks/checks.h"
#include "frontends/tensorflow/dtypes.h"
#include "frontends/tensorflow/ops/roles.h"
#include "frontends/tensorflow/ops/schemas.h"

namespace graphlens::tensorflow {
namespace {

Conventions::Explanation explain_unknown_attribute(const OpContext& op, std::string_view name) {
  if (op.schema().name != "Squeeze" || name != "axis")
    return {.help = "TensorFlow 2 ignores it; TensorFlow 1 refuses the graph."};
  return {op.attribute("squeeze_dims") != nullptr
              ? "TensorFlow obeys only 'squeeze_dims'"
              : "TensorFlow ignores it, and without 'squeeze_dims' it squeezes every axis of size 1",
          "'axis' is the name of Python's argument. In a graph, state the axes in 'squeeze_dims' alone."};
}

class TensorFlowDialect final : public Dialect {
 public:
  [[nodiscard]] std::string_view name() const override { return "tensorflow"; }
  [[nodiscard]] WiringRules wiring_rules() const override { return WiringRules::of_named_nodes(); }

  [[nodiscard]] OpLookup find_op(std::string_view domain, std::string_view op,
                                 std::int64_t version) const override {
    return tensorflow::find_op(domain, op, version);
  }

  /// As TensorFlow reads a graph that states no version.
  [[nodiscard]] AssumedVersion assumed_version(const Model& /*model*/,
                                               std::string_view /*domain*/) const override {
    return {.version = 0};
  }

  [[nodiscard]] Conventions conventions_for(const Node& /*node*/) const override {
    return {.unknown_attribute = Severity::warning,
            .explain_unknown_attribute = explain_unknown_attribute,
            .dtype_numbered = dtype_of};
  }

  [[nodiscard]] Branching branching_of(const Node& node) const override {
    switch (flow_of(node.op.text())) {
      case Flow::switch_: return Branching::fork;
      case Flow::merge: return Branching::join;
      default: return Branching::none;
    }
  }

  [[nodiscard]] bool is_literal(const Node& node) const override {
    return node.domain.empty() && (node.op == "Const" || node.op == "HostConst");
  }

  [[nodiscard]] NodeRole role_of(std::string_view op) const override { return tensorflow::role_of(op); }

  [[nodiscard]] bool has_effect(const Node& node) const override {
    const OpDef* def = node.domain.empty() ? find_op_def(node.op.text()) : nullptr;
    return def == nullptr || tensorflow::has_effect(*def);
  }

  [[nodiscard]] std::vector<std::string> op_names() const override {
    const std::vector<std::string_view> names = tensorflow::op_names();
    return {names.begin(), names.end()};
  }

  [[nodiscard]] Dim multiply_adds(const Analysis& analysis, NodeId node) const override {
    return multiply_adds_by_rule(analysis, node);
  }

  void check(const Analysis& analysis, std::vector<Diagnostic>& found) const override {
    run_checks(analysis, found);
  }
};

}  // namespace

const Dialect& dialect() {
  static const TensorFlowDialect instance;
  return instance;
}

}  // namespace graphlens::tensorflow
