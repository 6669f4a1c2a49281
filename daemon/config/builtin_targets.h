#pragma once

#include <span>
#include <string_view>

namespace graphlens {

/// A file of targets/, as it was when the daemon was built.
struct BuiltinTarget {
  std::string_view name;
  std::string_view text;
};

std::span<const BuiltinTarget> builtin_targets();

}  // namespace graphlens
