#include "clients/cli/report/targets.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>
#include <ranges>
#include <set>
#include <utility>

#include "clients/cli/report/paragraph.h"
#include "clients/cli/report/table.h"
#include "clients/cli/wording.h"

namespace graphlens::cli {
namespace {

std::string listing(const Json& texts, std::size_t most = 1000) {
  const auto all = texts.get<std::vector<std::string>>();
  return fmt::format("{}{}", fmt::join(std::views::take(all, static_cast<std::ptrdiff_t>(most)), ", "),
                     all.size() > most ? fmt::format(" and {} more", all.size() - most) : "");
}

/// Of versions that follow each other.
std::string version_span(const Json& versions) {
  if (versions.size() <= 2) return listing(versions);
  return fmt::format("{} to {}", versions.front().get<std::string>(), versions.back().get<std::string>());
}

std::string verdict_text(const Json& target) {
  constexpr std::size_t most_reasons = 3;
  const std::map<std::string_view, std::string_view> words{{"takes", "takes it"},
                                                           {"changes", "changes its results"},
                                                           {"refuses", "refuses it"},
                                                           {"unchecked", "not checked"}};
  const Json& reasons = target.at("reasons");
  return fmt::format("{}{}", words.at(text_of(target, "verdict")),
                     reasons.empty() ? "" : fmt::format(" ({})", listing(reasons, most_reasons)));
}

/// Once for each run of versions that have the same text.
void show_by_version(Terminal& out, const Json& versions, const char* field, std::string_view label,
                     std::string_view if_none) {
  for (auto first = versions.begin(); first != versions.end();) {
    Json run = Json::array();
    const std::string_view text = text_of(*first, field);
    for (; first != versions.end() && text_of(*first, field) == text; ++first)
      run.push_back(first->at("version"));
    if (text.empty() && if_none.empty()) continue;
    const std::string which = run.size() == versions.size() ? "" : version_span(run) + ": ";
    show_paragraph(out, which + std::string(text.empty() ? if_none : text), label);
  }
}

void show_rule_list(Terminal& out, const Json& rules) {
  std::set<std::string_view> shown;
  std::vector<Row> rows;
  for (const Json& rule : rules) {
    if (!shown.insert(text_of(rule, "name")).second) continue;
    rows.push_back({std::string(text_of(rule, "name")), std::string(text_of(rule, "effect")),
                    listing(items_of(rule, "ops"), 4)});
  }
  show_table(out, "Its rules; `graphlens explain RULE` describes one", rows, {Style::accent});
}

}  // namespace

void show_target_verdicts(Terminal& out, const Json& result) {
  std::vector<Row> rows;
  for (const Json& target : items_of(result, "targets")) {
    Row& row =
        rows.emplace_back(Row{fmt::format("{} {}", text_of(target, "name"), text_of(target, "version")),
                              verdict_text(target), "", ""});
    if (text_of(target, "verdict") == "unchecked") continue;
    if (const std::string_view oldest = text_of(target, "oldest"); !oldest.empty()) {
      row[2] = fmt::format("oldest that takes it: {}", oldest);
    } else if (target.contains("oldest")) {
      row[2] = "no version takes it";
    }
    if (!target.value("tested", false)) row[3] = "not tested against the real tool";
  }
  show_table(out, "", rows, {Style::bold, Style::plain, Style::plain, Style::dim});
}

void show_targets(Terminal& out, const Json& result) {
  for (bool is_first = true; const Json& target : result.at("targets")) {
    if (!std::exchange(is_first, false)) out.line();
    const std::string_view description = text_of(target, "description");
    out.write(text_of(target, "name"), Style::accent).write(description.empty() ? "" : ": ");
    out.line(description, Style::bold);
    Json versions = Json::array();
    for (const Json& version : target.at("versions")) versions.push_back(version.at("version"));
    show_paragraph(out, listing(versions), "  versions  ");
    show_by_version(out, target.at("versions"), "source", "  source    ", "");
    show_by_version(out, target.at("versions"), "tested", "  tested    ", "Not against the real tool.");
    show_rule_list(out, items_of(target, "rules"));
  }
}

void show_rule(Terminal& out, const Json& page) {
  out.write(text_of(page, "rule"), Style::accent).line(": a rule of targets", Style::bold);
  for (const Json& form : page.at("forms")) {
    const std::string_view target = text_of(form, "target");
    out.line().write(target.empty() ? "Every target" : target, Style::bold);
    out.line(form.contains("versions") ? " " + version_span(form.at("versions")) : "", Style::bold);
    show_paragraph(out, text_of(form, "explanation"), "  ");
    show_paragraph(out, text_of(form, "effect") == "accepts" ? "" : text_of(form, "code"), "  code    ");
    show_paragraph(out, text_of(form, "effect"), "  effect  ");
    show_paragraph(out, listing(items_of(form, "ops")), "  ops     ");
    show_paragraph(out, text_of(form, "when"), "  when    ");
    show_paragraph(out, text_of(form, "cure"), "  cure    ");
  }
}

}  // namespace graphlens::cli
