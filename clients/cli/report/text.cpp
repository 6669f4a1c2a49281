#include "clients/cli/report/text.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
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

std::string quoted_for_shell(const std::string& word) {
  const auto is_plain = [](char byte) {
    return std::isalnum(static_cast<unsigned char>(byte)) != 0 || std::string_view("/-._+@").contains(byte);
  };
  if (std::ranges::all_of(word, is_plain)) return word;
  std::string text = "'";
  for (const char byte : word) text += byte == '\'' ? std::string(R"('\'')") : std::string{byte};
  return text + "'";
}

std::string with_commas(const Json& names) {
  return fmt::to_string(fmt::join(names.get<std::vector<std::string>>(), ","));
}

}  // namespace

bool DisplayLimit::sums_up(const Json& result, const Json& diagnostic) const {
  return is_brief && result.contains("waste") &&
         std::ranges::contains(result.at("waste").at("codes"), diagnostic.at("code"));
}

std::string waste_text(const Json& result) {
  const Json& waste = result.at("waste");
  if (waste.at("passes").empty()) return fmt::format("{}; --all lists them", text_of(waste, "summary"));
  return fmt::format("{}; to remove that waste: graphlens apply {} {} -o OUT", text_of(waste, "summary"),
                     quoted_for_shell(shown_path(text_of(result, "path"))), with_commas(waste.at("passes")));
}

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

void show_diagnostic(Terminal& out, const Json& diagnostic, std::string_view path, bool with_excerpts) {
  show_headline(out, diagnostic);
  out.write("  --> ", Style::accent).write(shown_path(path)).line(place_of(diagnostic));
  if (with_excerpts && diagnostic.contains("excerpt")) {
    out.line("   |", Style::accent);
    show_excerpt(out, diagnostic, '^', style_of(text_of(diagnostic, "severity")));
  }
  show_source(out, diagnostic);
  for (const Json& note : items_of(diagnostic, "related")) {
    const std::string line = note.contains("line") ? fmt::format(" (line {})", note.value("line", 0)) : "";
    show_remark(out, "note", std::string(text_of(note, "message")) + line);
    if (with_excerpts) show_excerpt(out, note, '-', Style::accent);
  }
  show_remark(out, "help", text_of(diagnostic, "help"));
  show_remark(out, "rule", text_of(diagnostic, "rule"));
  for (const Json& fix : items_of(diagnostic, "fixes")) {
    show_remark(out, fix.value("safe", false) ? "safe fix" : "possible fix", text_of(fix, "title"));
    if (!fix.contains("passes")) continue;
    show_remark(out, "run",
                fmt::format("graphlens apply {} {} -o OUT", quoted_for_shell(shown_path(path)),
                            quoted_for_shell(fix.value("passes", ""))));
  }
  out.line();
}

void show_diagnostics(Terminal& out, const Json& result, DisplayLimit limit) {
  // Of the codes that are listed.
  std::map<std::string_view, std::size_t> shown;
  std::map<std::pair<std::string_view, bool>, std::size_t> seen;
  std::string_view waste_severity;
  for (const Json& diagnostic : items_of(result, "diagnostics")) {
    const std::string_view code = text_of(diagnostic, "code");
    const std::string_view severity = text_of(diagnostic, "severity");
    if (!limit.admits(severity)) continue;
    if (limit.sums_up(result, diagnostic)) {
      if (waste_severity != "warning") waste_severity = severity;
    } else if (++seen[{code, severity == "error"}] <= (severity == "error" ? limit.errors : limit.others)) {
      ++shown[code];
      show_diagnostic(out, diagnostic, text_of(result, "path"), !limit.is_brief || severity != "info");
    }
  }
  for (const auto& [code, count] : shown) {
    const std::size_t hidden = result.at("codes").value(code, count) - count;
    if (hidden > 0 && (limit.with_notes || count >= limit.others))
      out.line(fmt::format("... and {} more of {}; --all shows them", grouped(hidden), code), Style::dim);
  }
  if (waste_severity.empty()) return;
  out.write(fmt::format("{}[{}]", waste_severity, with_commas(result.at("waste").at("codes"))),
            style_of(waste_severity));
  out.write(": ").line(waste_text(result));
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
