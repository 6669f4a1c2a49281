#include "frontends/onnx/ops/contents.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

namespace graphlens::onnx {

ListArgument list_argument(const OpContext& op, std::string_view attribute, std::size_t slot) {
  if (auto numbers = op.integers(attribute)) return {true, std::move(numbers)};
  return {op.has_input(slot), op.numbers(slot)};
}

void require_one_of(const OpContext& op, std::string_view attribute,
                    std::initializer_list<std::string_view> choices) {
  const std::string_view value = op.string(attribute, *choices.begin());
  if (op.schema().is_open || std::ranges::contains(choices, value)) return;
  op.fail_attribute(attribute, "'{}', which is none of {}", value, fmt::join(choices, ", "));
}

}  // namespace graphlens::onnx
