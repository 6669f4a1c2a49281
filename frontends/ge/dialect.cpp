#include "frontends/ge/dialect.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/ops/verify.h"
#include "core/support/parsing.h"
#include "core/support/spelling.h"
#include "frontends/ge/checks/checks.h"
#include "frontends/ge/dtypes.h"
#include "frontends/ge/op_kinds.h"
#include "frontends/ge/ops/catalogue.h"
#include "frontends/ge/ops/multiply_adds.h"

namespace graphlens::ge {
namespace {

class GeDialect final : public Dialect {
 public:
  [[nodiscard]] std::string_view name() const override { return "ge"; }

  [[nodiscard]] WiringRules wiring_rules() const override {
    WiringRules rules = WiringRules::of_named_nodes();
    rules.stated_types_hold = true;
    return rules;
  }

  [[nodiscard]] OpLookup find_op(std::string_view /*domain*/, std::string_view op,
                                 std::int64_t /*version*/) const override {
    if (const OpSchema* schema = find_schema(op)) return {schema};
    const std::vector<std::string> known = catalogued_ops();
    Speller speller(op);
    // The catalogue lacks many real ops, so a name that is merely near is most likely another op.
    for (const std::string& candidate : known) {
      if (std::ranges::equal(candidate, op, {}, lower_letter, lower_letter)) speller.consider(candidate);
    }
    return {
        .problem = OpProblem{
            .severity = Severity::warning,
            .message =
                fmt::format("is of a type outside the catalogue of GE ops, so only its edges are checked{}",
                            did_you_mean(speller)),
            .help = R"(To have it checked, declare it in graphlens.toml, as an [[op]] with format = "ge".)"}};
  }

  [[nodiscard]] bool is_literal(const Node& node) const override { return is_constant_op(node.op.text()); }
  [[nodiscard]] NodeRole role_of(std::string_view op) const override { return role_of_op(op); }

  [[nodiscard]] bool has_effect(const Node& node) const override {
    const std::string_view op = node.op.text();
    const OpSchema* schema = find_schema(op);
    return schema == nullptr || (!schema->is_pure && role_of_op(op) == NodeRole::plain && !is_routing_op(op));
  }

  [[nodiscard]] std::vector<std::string> op_names() const override { return catalogued_ops(); }

  [[nodiscard]] Conventions conventions_for(const Node& node) const override {
    Conventions conventions{.describes_ports = true, .dtype_numbered = dtype_of_api};
    if (is_compiled(node) && !is_literal(node))
      conventions.rigor = is_fused(node) ? Conventions::Rigor::none : Conventions::Rigor::lenient;
    return conventions;
  }

  [[nodiscard]] Dim multiply_adds(const Analysis& analysis, NodeId node) const override {
    return ge::multiply_adds(analysis, node);
  }

  void check(const Analysis& analysis, std::vector<Diagnostic>& found) const override {
    for (const auto run : {check_dimensions, check_attributes, check_edges, check_graph_names})
      run(analysis, found);
  }

  void review(const Analysis& analysis, std::vector<Diagnostic>& found) const override {
    allow_compiler_changes(analysis, found);
    check_descriptor_counts(analysis, found);
  }
};

}  // namespace

const Dialect& dialect() {
  static const GeDialect instance;
  return instance;
}

}  // namespace graphlens::ge
