#pragma once

#include <span>
#include <string_view>

#include "core/policy/coded_rule.h"
#include "core/policy/target.h"

namespace graphlens {

/// A TOML file in a target's folder, as it was when the daemon was built. One with a dot in its name is no
/// target, but is there to be included.
struct BuiltinTarget {
  std::string_view name;
  std::string_view text;
};

std::span<const BuiltinTarget> builtin_targets();

/// What a target needs C++ for.
struct TargetCode {
  std::string_view name;
  /// Adds the target's passes and ops to the formats that it reads.
  void (*register_with_formats)() = nullptr;
  /// A target file selects it with `converter = "NAME"`. May be null.
  const Converter* converter = nullptr;
  /// The names that its C++ gives to hazards. May be null.
  std::span<const CodedRule> (*rules)() = nullptr;
  /// Which of its file's findings belong in the preview of one step of its converter's pipeline. Set with
  /// `converter`.
  bool (*step_reports)(std::string_view step, const Diagnostic& found) = nullptr;
};

std::span<const TargetCode> target_code();

/// Call it once, before any model is read.
void register_targets();

}  // namespace graphlens
