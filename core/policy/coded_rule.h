#pragma once

#include <span>
#include <string_view>

namespace graphlens {

/// What `explain` says of a rule that C++ enforces, and no target file's condition.
struct CodedRule {
  std::string_view name;
  std::string_view explanation;
  std::string_view cure;
};

/// The rules that every target has.
namespace rules {
constexpr std::string_view missing_op = "missing-op";
constexpr std::string_view op_opset = "op-opset";
constexpr std::string_view op_dtype = "op-dtype";
constexpr std::string_view opset_version = "opset-version";
constexpr std::string_view ir_version = "max-ir-version";
constexpr std::string_view model_format = "model-format";
constexpr std::string_view dead_branch = "dead-branch";
constexpr std::string_view falls_back = "falls-back";
}  // namespace rules

std::span<const CodedRule> common_rules();

}  // namespace graphlens
