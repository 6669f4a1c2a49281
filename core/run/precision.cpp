#include "core/run/precision.h"

#include <algorithm>
#include <array>

#include "core/run/input_sizes.h"

namespace graphlens {
namespace {

struct NumberKinds {
  DTypeSet floats;
  bool is_quantized = false;
};

/// As DequantizeLinear, QLinearConv and MatMulNBits do. A Resize also reads bytes together with floats.
bool computes_on_quantized(std::string_view op) {
  return op.starts_with('Q') || std::ranges::any_of(std::array{"quant", "integer", "nbits", "bnb4", "q4"},
                                                    [&](const char* word) { return mentions(op, word); });
}

NumberKinds number_kinds_of(const Program& program) {
  const Index& index = program.index();
  NumberKinds kinds;
  for (const ValueId value : index.values()) {
    if (!is_live(program, value)) continue;
    const DType dtype = program.analysis().type(value).dtype;
    if (is_float(dtype)) kinds.floats.insert(dtype);
    if (dtype == DType::boolean || bits_of(dtype) == 0 || bits_of(dtype) > 8) continue;
    // Pixels and masks are narrow too; but only quantized numbers are read together with a scale.
    const auto is_scale = [&](ValueId input) {
      return input && input != value && is_float(program.analysis().type(input).dtype);
    };
    kinds.is_quantized |= is_float(dtype) || std::ranges::any_of(index.uses(value), [&](Use use) {
                            return computes_on_quantized(index[use.node].op.text()) &&
                                   std::ranges::any_of(index.inputs(use.node), is_scale);
                          });
  }
  return kinds;
}

}  // namespace

bool is_live(const Program& program, ValueId value) {
  const Index& index = program.index();
  if (index[value].producer) return program.is_needed(index[value].producer);
  return std::ranges::any_of(index.uses(value), [&](Use use) {
    return program.is_needed(use.node) && !program.reads_only_shape(use.node);
  });
}

ErrorBudget error_budget_of(const Program& before, const Program& after) {
  const NumberKinds was = number_kinds_of(before);
  const NumberKinds now = number_kinds_of(after);
  const auto either_has = [&](DType dtype) {
    return was.floats.contains(dtype) || now.floats.contains(dtype);
  };
  if (was.is_quantized != now.is_quantized) return newly_quantized;
  if (either_has(DType::bfloat16)) return bfloat16_precision;
  if (either_has(DType::float16)) return half_precision;
  if (was.is_quantized) return both_quantized;
  return either_has(DType::float64) && !either_has(DType::float32) ? double_precision : single_precision;
}

}  // namespace graphlens
