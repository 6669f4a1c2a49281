#pragma once

#include <initializer_list>
#include <optional>
#include <string_view>

#include "core/ops/contents.h"

namespace graphlens::onnx {

/// An op's list of numbers that is an attribute in old opsets and an input in new ones.
struct ListArgument {
  bool is_given = false;
  /// Nothing if it is not given, or not known.
  std::optional<Numbers> numbers;
};

ListArgument list_argument(const OpContext& op, std::string_view attribute, std::size_t slot);

/// Fails unless the string attribute, if given, is one of these.
void require_one_of(const OpContext& op, std::string_view attribute,
                    std::initializer_list<std::string_view> choices);

}  // namespace graphlens::onnx
