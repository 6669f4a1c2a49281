#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "core/passes/op.h"

namespace graphlens {

/// Another way to write a node. It knows no target: `NodeSearch` finds out whether it helps.
struct Equivalent {
  /// What it does to the node, in the imperative: "State its pads".
  std::string title;
  /// "Gelu", or "com.microsoft::Gelu". Empty for any op of the default domain.
  std::vector<std::string_view> ops;
  /// Edits the node or replaces it, and leaves it alone where there is nothing to do. Where there is, but it
  /// cannot be done, it throws `NearMiss`, which the user is shown if nothing else helps.
  std::function<void(const Op&)> rewrite;
  /// Why the rewritten node would compute something else; empty if it would not. Such a rewrite is never
  /// kept, and is tried only to say why, where it would have helped. May be null.
  std::function<std::string(const Op&)> difference;
  /// Whether it is tried only after all others, and all chains of them.
  bool is_last_resort = false;
};

}  // namespace graphlens
