#pragma once

#include <span>
#include <string_view>

#include "core/diagnostics/code.h"

namespace graphlens {

/// A `ManualPage` as it is written down.
struct ManualEntry {
  Code code;
  std::string_view summary;
  std::string_view meaning;
  /// Starts with a line break. Without a header of its own, it gets the usual one.
  std::string_view example;
  /// The example is mended by writing `mend` in place of `fault`.
  std::string_view fault;
  std::string_view mend;
  std::string_view flags;
  std::string_view cure;
};

/// One for each code, in their order.
std::span<const ManualEntry> manual_entries();

}  // namespace graphlens
