#pragma once

#include <span>

#include "core/run/inputs.h"

namespace graphlens {

/// Shapes for `inputs`, whose ranks are known: the nearest to the preferred sizes that the model runs at,
/// consistent with each other and with the numbers in `fixed`.
InputShapes choose_shapes(const Analysis& analysis, std::span<const ValueId> inputs,
                          const std::map<ValueId, Dims>& fixed, const PreferredSizes& preferred);

/// Whether the text has the word in it, in any case. `word` is in lower case.
bool mentions(std::string_view text, std::string_view word);

/// As "attention_mask" does, and "masked_image" does not.
bool names_a_mask(std::string_view name);

/// The type of the tensors that a sequence or an optional holds; any other type itself.
Type tensor_within(const Type& type);

}  // namespace graphlens
