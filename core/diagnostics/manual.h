#pragma once

#include <string_view>

#include "core/diagnostics/code.h"

namespace graphlens {

/// What `explain` prints of a code. Prose is not wrapped: each field is one paragraph, with `code` in
/// backticks.
struct ManualPage {
  /// One short sentence.
  std::string_view summary;
  std::string_view meaning;
  /// A whole model in ONNX's text syntax that has the fault; empty where none can be written.
  std::string_view example;
  /// The example without the fault; empty if the example is.
  std::string_view mended;
  /// What `check` must be given to report the example, such as "--weights"; mostly empty.
  std::string_view flags;
  std::string_view cure;
};

const ManualPage& manual_page(Code code);

}  // namespace graphlens
