#include "clients/cli/report/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>

#include "clients/cli/wording.h"
#include "protocol/error.h"

namespace graphlens::cli {
namespace {

Style style_of(std::string_view severity) {
  if (severity == "error") return Style::error;
  return severity == "warning" ? Style::warning : Style::info;
}

/// Whatever locates a diagnostic or a note within its model: "3:7", or " (main#12)".
std::string place_of(const Json& located) {
  if (located.contains("line"))
    return fmt::format(":{}:{}", located.value("line", 0), located.value("column", 0));
  const std::string_view node = text_of(located, "nodeId");
  const std::string_view place = node.empty() ? text_of(located, "graph") : node;
  return place.empty() ? "" : fmt::format(" ({})", place);
}

void show_excerpt(Terminal& out, const Json& located, char mark, Style style) {
  const auto excerpt = located.find("excerpt");
  if (excerpt == located.end()) return;
  const std::string_view before = text_of(*excerpt, "before");
  const std::string_view marked = text_of(*excerpt, "marked");
  out.write("   | ", Style::accent).write(before).write(marked).line(text_of(*excerpt, "after"));
  out.write("   | ", Style::accent).padded("", width_of(before));
  out.line(std::string(std::max(width_of(marked), 1UZ), mark), style);
}

}  // namespace

void show_remark(Terminal& out, std::string_view label, std::string_view text) {
  if (!text.empty()) out.write("   = ", Style::accent).write(label, Style::bold).write(": ").line(text);
}

void show_source(Terminal& out, const Json& located) {
  const auto source = located.find("source");
  if (source == located.end()) return;
  show_remark(out, "source", source_text(*source));
  if (const std::string_view code = text_of(*source, "code"); !code.empty()) {
    out.write("             ").line(code, Style::dim);
  }
}

void show_headline(Terminal& out, const Json& diagnostic) {
  const std::string_view severity = text_of(diagnostic, "severity");
  out.write(fmt::format("{}[{}]", severity, text_of(diagnostic, "code")), style_of(severity));
  out.write(": ", Style::bold).line(text_of(diagnostic, "message"), Style::bold);
}

void show_diagnostic(Terminal& out, const Json& diagnostic, std::string_view path) {
  show_headline(out, diagnostic);
  out.write("  --> ", Style::accent).write(shown_path(path)).line(place_of(diagnostic));
  if (diagnostic.contains("excerpt")) out.line("   |", Style::accent);
  show_excerpt(out, diagnostic, '^', style_of(text_of(diagnostic, "severity")));
  show_source(out, diagnostic);
  for (const Json& note : items_of(diagnostic, "related")) {
    const std::string line = note.contains("line") ? fmt::format(" (line {})", note.value("line", 0)) : "";
    show_remark(out, "note", std::string(text_of(note, "message")) + line);
    show_excerpt(out, note, '-', Style::accent);
  }
  show_remark(out, "help", text_of(diagnostic, "help"));
  show_remark(out, "rule", text_of(diagnostic, "rule"));
  for (const Json& fix : items_of(diagnostic, "fixes")) {
    show_remark(out, fix.value("safe", false) ? "safe fix" : "possible fix", text_of(fix, "title"));
  }
  out.line();
}

void show_diagnostics(Terminal& out, const Json& result, DisplayLimit limit) {
  std::map<std::string_view, std::size_t> shown;
  std::map<std::pair<std::string_view, bool>, std::size_t> seen;
  for (const Json& diagnostic : items_of(result, "diagnostics")) {
    const std::string_view code = text_of(diagnostic, "code");
    const bool is_error = text_of(diagnostic, "severity") == "error";
    if (++seen[{code, is_error}] > (is_error ? limit.errors : limit.others)) continue;
    ++shown[code];
    show_diagnostic(out, diagnostic, text_of(result, "path"));
  }
  for (const auto& [code, total] : result.at("codes").items()) {
    if (const std::size_t hidden = total.get<std::size_t>() - shown[code]; hidden > 0) {
      out.line(fmt::format("... and {} more of {}; --all shows them", grouped(hidden), code), Style::dim);
    }
  }
}

void show_counts(Terminal& out, const Json& counts) {
  std::string_view separator;
  for (const char* severity : {"error", "warning", "info"}) {
    const auto count = counts.value(severity, 0UZ);
    if (count == 0) continue;
    const std::string_view noun = std::string_view(severity) == "info" ? "note" : severity;
    out.write(std::exchange(separator, ", ")).write(counted(count, noun), style_of(severity));
  }
  if (separator.empty()) out.write("no faults", Style::added);
}

void show_verdict(Terminal& out, const Json& result) {
  out.write(shown_path(text_of(result, "path")), Style::bold).write(": ");
  show_counts(out, result.at("counts"));
}

Exit report_failure(Terminal& err, const std::exception& failure) {
  using enum ErrorCode;
  const auto* error = dynamic_cast<const RpcError*>(&failure);
  const ErrorCode code = error == nullptr ? request_failed : error->code();
  bool is_told = false;
  if (const Json* data = error == nullptr ? nullptr : error->data()) {
    for (const Json& diagnostic : items_of(*data, "diagnostics")) {
      show_diagnostic(err, diagnostic, text_of(*data, "path"));
      is_told = code == unreadable_model;
    }
  }
  if (!is_told) err.write("error", Style::error).write(": ").line(failure.what());
  return code == no_match || code == unreadable_model || code == model_has_errors ? Exit::findings
                                                                                  : Exit::failure;
}

}  // namespace graphlens::cli
