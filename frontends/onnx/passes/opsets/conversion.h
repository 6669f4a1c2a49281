#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include "core/passes/op.h"

/// What the adapters between opsets share. Their `Op` shows the node as the adapters before have left it, and
/// its `opset()` is the target. What cannot be converted throws `NearMiss`.
namespace graphlens::onnx::passes {

// Each is of an input, and throws if it is not known.
std::size_t rank_of(const Op& node, std::size_t slot);
DType dtype_of(const Op& node, std::size_t slot);
Array value_of(const Op& node, std::size_t slot);

/// Drops an attribute that the target lacks. Throws unless it says what the op does there anyway.
void drop_attribute(const Op& node, const Attribute& attribute);
/// Makes the node another op. `carried` are the attributes that the caller has taken into account; any other
/// goes through `drop_attribute`.
NodeDraft& become(const Op& node, std::string_view op, std::vector<Name> inputs, OpNames carried = {});
/// Makes the node a new op, which takes the old one's result and then `others`.
NodeDraft& follow_with(const Op& node, std::string_view op, std::vector<Name> others);

void set_input(const Op& node, std::size_t slot, Name name);
/// Each does nothing if its source is absent. Floats take the dtype of the first input, if `is_operand`.
void attribute_to_input(const Op& node, std::string_view name, std::size_t slot, bool is_operand = false);
/// Throws unless it is the last input.
void input_to_attribute(const Op& node, std::size_t slot, std::string_view name, AttributeType type);

/// Makes a Constant hold a tensor, in the place of plain numbers.
void constant_to_tensor(const Op& node);
/// Before opset 14, a 0 in a Reshape's target always copies the input's size.
void drop_allowzero(const Op& reshape, bool assumes_nonempty);

/// The highest or the lowest finite number of the dtype, as a scalar.
Array extreme_number(DType dtype, bool is_highest);

}  // namespace graphlens::onnx::passes
