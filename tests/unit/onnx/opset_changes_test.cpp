#include <algorithm>
#include <catch2/catch_test_macros.hpp>

#include "frontends/onnx/ops/catalogue.h"
#include "frontends/onnx/passes/opsets/changes.h"

namespace graphlens::onnx::passes {
namespace {

/// Whether a node that fits `before` may not fit `after`.
bool needs_adapter(const OpSchema& before, const OpSchema& after) {
  const auto is_lost = [&](const AttributeSchema& old) {
    const AttributeSchema* now = after.attribute(old.name);
    if (now == nullptr) return old.name != "consumed_inputs";
    return now->type != old.type;
  };
  const auto is_newly_required = [&](const AttributeSchema& now) {
    return now.is_required &&
           (before.attribute(now.name) == nullptr || !before.attribute(now.name)->is_required);
  };
  const auto required = [](const OpSchema& schema) {
    return std::ranges::count(schema.inputs, PortKind::required, &Port::kind);
  };
  return std::ranges::any_of(before.attributes, is_lost) ||
         std::ranges::any_of(after.attributes, is_newly_required) || required(after) > required(before);
}

TEST_CASE("convert-opset has an adapter wherever the schemas show that an op is written otherwise") {
  int adapted = 0;
  for (const std::string_view op : standard_op_names({})) {
    for (std::int64_t opset = 2; opset <= newest_target_opset; ++opset) {
      const OpSchema* before = find_op({}, op, opset - 1).schema;
      const OpSchema* after = find_op({}, op, opset).schema;
      if (before == nullptr || after == nullptr || before == after || before->since_version >= opset ||
          !needs_adapter(*before, *after))
        continue;
      CAPTURE(op, opset);
      CHECK(std::ranges::any_of(op_changes(), [&](const OpChange& change) {
        return change.op == op && change.opset == opset && change.up != nullptr;
      }));
      ++adapted;
    }
  }
  CHECK(adapted > 40);
}

}  // namespace
}  // namespace graphlens::onnx::passes
