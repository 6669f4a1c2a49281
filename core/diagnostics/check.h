#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "core/diagnostics/diagnostic.h"
#include "core/support/task.h"

namespace graphlens {

class Analysis;
struct IndexPatch;

enum class CheckStage : std::uint8_t {
  /// Reads only the model and the index, and may run on another thread beside inference.
  structure,
  /// Also reads the inferred types, and the diagnostics of ops and of the format.
  types,
  /// Reads the weights, so it runs only on request.
  weights,
};

struct CheckContext {
  const Analysis& analysis;
  const Index& index;
  /// For a check that may take long. It must not report progress.
  const Task& task;
  /// Holds what the checks before it found.
  std::vector<Diagnostic>& found;

  [[nodiscard]] bool has_errors() const {
    return std::ranges::contains(found, Severity::error, &Diagnostic::severity);
  }
};

/// A save or a pass that only replaced some records.
struct PatchedModel {
  const Index& before;
  const Index& now;
  const IndexPatch& patch;
};

/// All about one diagnostic code: its page of the manual, and the function that looks for it. To add one,
/// define it in a file of core/checks, and name it in codes.def.
struct Check {
  // Each text is one paragraph of Markdown.
  /// One short sentence.
  std::string_view summary;
  std::string_view meaning;
  /// A text model that has the fault, after a line break; or empty. ONNX's usual header may be left out.
  std::string_view example;
  /// Writing `mend` in place of `fault` corrects the example.
  std::string_view fault;
  std::string_view mend;
  /// What `check` needs to report the example, such as "--weights".
  std::string_view flags;
  std::string_view cure;

  /// Null if the code is raised elsewhere: by the rules of ops, a frontend, a target or another check.
  void (*run)(const CheckContext& context) = nullptr;
  /// For a check that sweeps the whole model. True if, having found nothing before, it would find nothing
  /// now, and so need not run. It looks only at what was replaced.
  bool (*stays_clean)(const PatchedModel& model) = nullptr;
  CheckStage stage = CheckStage::structure;
  /// Whether text that a parser skipped can cause it. It is then not reported beside a syntax error.
  bool needs_whole_model = false;

  [[nodiscard]] std::string faulty_model() const;
  [[nodiscard]] std::string mended_model() const;
};

namespace checks {
#define CODE(name) extern const Check name;
#include "core/diagnostics/codes.def"
#undef CODE
}  // namespace checks

const Check& check_of(Code code);

using Checks = std::vector<const Check*>;

/// Runs the checks of a stage but for those that are known to be clean. Returns all of them that are clean
/// and have a `stays_clean`. Throws `Cancelled`, and `FileChanged` if it reads weights.
Checks run_checks(CheckStage stage, const CheckContext& context, const Checks& known_clean = {});
/// Those of `clean_before` that are known to find nothing in `now` either.
Checks still_clean(Checks clean_before, const Index& before, const Index& now);

/// Removes what may stem only from the parts of a text that could not be parsed.
void drop_effects_of_syntax_errors(const Index& index, std::vector<Diagnostic>& found);

}  // namespace graphlens
