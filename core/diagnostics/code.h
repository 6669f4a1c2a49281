#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

namespace graphlens {

// Diagnostics at one place are listed in this order.
enum class Code : std::uint8_t {
  unreadable_model,
  ir_version,
  missing_opset,
  external_data,
  tensor_size,
  invalid_dtype,
  invalid_shape,
  unresolved_input,
  unresolved_output,
  duplicate_output,
  duplicate_initializer,
  duplicate_node_name,
  shadowed_value,
  no_outputs,
  cycle,
  unsorted_nodes,
  input_order,
  unknown_op,
  opset_mismatch,
  arity,
  missing_attribute,
  invalid_attribute,
  type_mismatch,
  shape_mismatch,
  layout_mismatch,
  quantization,
  subgraph_signature,
  control_flow,
  dead_node,
  unused_initializer,
  unused_input,
  constant_node,
  unsupported_op,
  converter_hazard,
  non_finite_weight,
};

enum class Severity : std::uint8_t { error, warning, info };

/// "unresolved-input"
std::string_view name_of(Code code);
std::optional<Code> code_named(std::string_view name);
std::span<const Code> all_codes();

std::string_view name_of(Severity severity);
std::optional<Severity> severity_named(std::string_view name);

}  // namespace graphlens
