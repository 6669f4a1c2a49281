#pragma once

#include <cstddef>
#include <span>
#include <string_view>

#include "core/policy/formula_value.h"

namespace graphlens::formula {

/// A function that every formula may call.
struct Builtin {
  std::string_view name;
  std::size_t least_arguments = 1;
  std::size_t most_arguments = 1;
  Sort result = Sort::number;
  /// Throws `EvaluationError`.
  Value (*call)(const Values& arguments) = nullptr;
};

std::span<const Builtin> builtins();

}  // namespace graphlens::formula
