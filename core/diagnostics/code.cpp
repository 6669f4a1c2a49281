#include "core/diagnostics/code.h"

#include <algorithm>
#include <array>
#include <utility>

namespace graphlens {
namespace {

constexpr auto code_names = std::to_array<std::string_view>({"unreadable-model",
                                                             "ir-version",
                                                             "missing-opset",
                                                             "external-data",
                                                             "tensor-size",
                                                             "invalid-dtype",
                                                             "invalid-shape",
                                                             "unresolved-input",
                                                             "unresolved-output",
                                                             "duplicate-output",
                                                             "duplicate-initializer",
                                                             "duplicate-node-name",
                                                             "shadowed-value",
                                                             "no-outputs",
                                                             "cycle",
                                                             "unsorted-nodes",
                                                             "input-order",
                                                             "unknown-op",
                                                             "opset-mismatch",
                                                             "arity",
                                                             "missing-attribute",
                                                             "invalid-attribute",
                                                             "type-mismatch",
                                                             "shape-mismatch",
                                                             "layout-mismatch",
                                                             "quantization",
                                                             "subgraph-signature",
                                                             "control-flow",
                                                             "dead-node",
                                                             "unused-initializer",
                                                             "unused-input",
                                                             "constant-node",
                                                             "unsupported-op",
                                                             "converter-hazard",
                                                             "non-finite-weight"});
static_assert(code_names.size() == std::to_underlying(Code::non_finite_weight) + 1);

constexpr auto severity_names = std::to_array<std::string_view>({"error", "warning", "info"});

template <class Enum>
std::optional<Enum> named(std::span<const std::string_view> names, std::string_view name) {
  const auto found = std::ranges::find(names, name);
  if (found == names.end()) return std::nullopt;
  return static_cast<Enum>(found - names.begin());
}

}  // namespace

std::string_view name_of(Code code) { return code_names[std::to_underlying(code)]; }

std::optional<Code> code_named(std::string_view name) { return named<Code>(code_names, name); }

std::span<const Code> all_codes() {
  static constexpr auto codes = [] {
    std::array<Code, code_names.size()> all{};
    for (std::size_t i = 0; i < all.size(); ++i) all[i] = static_cast<Code>(i);
    return all;
  }();
  return codes;
}

std::string_view name_of(Severity severity) { return severity_names[std::to_underlying(severity)]; }

std::optional<Severity> severity_named(std::string_view name) {
  return named<Severity>(severity_names, name);
}

}  // namespace graphlens
