#pragma once

#include <cstddef>
#include <exception>
#include <string>
#include <string_view>

#include "clients/cli/command.h"
#include "clients/cli/terminal.h"
#include "protocol/json.h"

namespace graphlens::cli {

/// Which diagnostics a report shows.
struct DisplayLimit {
  /// How many of one code are shown. The rest are counted.
  std::size_t errors = 50;
  std::size_t others = 10;
  /// Whether waste is summed up in a line, and notes have no excerpts.
  bool is_brief = true;
  /// Whether these are mentioned at all.
  bool with_warnings = true;
  bool with_notes = true;

  [[nodiscard]] bool admits(std::string_view severity) const {
    return severity == "error" || (severity == "warning" ? with_warnings : with_notes);
  }
  /// Whether the model's line of waste stands for this diagnostic of the result.
  [[nodiscard]] bool sums_up(const Json& result, const Json& diagnostic) const;
};

/// "39 dead nodes; to remove that waste: graphlens apply …", from a result of `model/check` that has "waste".
std::string waste_text(const Json& result);

/// In full, as rustc would, and then an empty line. `path` is the model's.
void show_diagnostic(Terminal& out, const Json& diagnostic, std::string_view path, bool with_excerpts = true);

/// "= label: text", under a headline. Nothing if the text is empty.
void show_remark(Terminal& out, std::string_view label, std::string_view text);
/// The line of Python that a diagnostic's node came from, if the exporter recorded it.
void show_source(Terminal& out, const Json& located);
/// "error[code]: message", on one line.
void show_headline(Terminal& out, const Json& diagnostic);

/// The diagnostics of a result of `model/check`, and how many of each code are left out.
void show_diagnostics(Terminal& out, const Json& result, DisplayLimit limit);

/// "2 errors, 1 warning", or "no faults", from the "counts" of a check. It does not end the line.
void show_counts(Terminal& out, const Json& counts);

/// "net.onnx: 2 errors", from a result of `model/check`. It does not end the line.
void show_verdict(Terminal& out, const Json& result);

/// Says why a command failed, and gives its exit code.
Exit report_failure(Terminal& err, const std::exception& failure);

}  // namespace graphlens::cli
