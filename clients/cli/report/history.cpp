#include "clients/cli/report/history.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <nlohmann/json.hpp>
#include <ranges>
#include <set>

#include "clients/cli/report/diff.h"
#include "clients/cli/report/text.h"
#include "clients/cli/wording.h"

namespace graphlens::cli {
namespace {

constexpr std::size_t most_for_a_stage = 8;
constexpr std::size_t most_names_for_an_op = 3;

std::string file_name(const Json& stage, std::string_view field = "path") {
  return std::filesystem::path(text_of(stage, field)).filename();
}

void show_rest(Terminal& out, std::size_t total, std::string_view noun) {
  if (total > most_for_a_stage)
    out.line(fmt::format("    ... and {}", counted(total - most_for_a_stage, fmt::format("more {}", noun))),
             Style::dim);
}

/// One line for each op, the commonest first.
void show_nodes_by_op(Terminal& out, const Json& nodes, std::string_view sign, Style style) {
  std::map<std::string_view, std::vector<std::string_view>> by_op;
  for (const Json& node : nodes) by_op[text_of(node, "op")].push_back(text_of(node, "name"));
  std::vector groups(std::from_range, by_op);
  std::vector<std::size_t> order(std::from_range, std::views::iota(0UZ, groups.size()));
  std::ranges::stable_sort(order, std::greater(), [&](std::size_t at) { return groups[at].second.size(); });
  for (const std::size_t at : order | std::views::take(most_for_a_stage)) {
    const auto& [op, names] = groups[at];
    out.write(fmt::format("  {} {} {}", sign, grouped(names.size()), op), style);
    out.line(fmt::format("  {}{}", fmt::join(names | std::views::take(most_names_for_an_op), ", "),
                         names.size() > most_names_for_an_op ? ", ..." : ""),
             Style::dim);
  }
  show_rest(out, groups.size(), "op");
}

/// What the changes to nodes are about, the commonest first.
void show_aspects(Terminal& out, const Json& changed) {
  std::map<std::string, std::size_t> counts;
  for (const Json& node : changed) {
    std::set<std::string> aspects;
    for (const Json& detail : node.at("details")) {
      const std::string_view aspect = text_of(detail, "aspect");
      aspects.insert(aspect == "attribute" ? fmt::format("attribute {}", text_of(detail, "key"))
                                           : std::string(aspect));
    }
    for (const std::string& aspect : aspects) ++counts[aspect];
  }
  std::vector<std::pair<std::string, std::size_t>> sorted(counts.begin(), counts.end());
  std::ranges::stable_sort(sorted, std::greater(), [](const auto& entry) { return entry.second; });
  std::vector<std::string> parts;
  for (const auto& [aspect, count] : sorted | std::views::take(most_for_a_stage))
    parts.push_back(fmt::format("{} ({})", aspect, grouped(count)));
  if (sorted.size() > parts.size()) parts.emplace_back("...");
  if (!parts.empty()) out.line(fmt::format("    in {}", fmt::join(parts, ", ")), Style::dim);
}

void show_stage_faults(Terminal& out, const Json& stage) {
  std::vector<const Json*> faults;
  for (const Json& fault : stage.at("introduced")) faults.push_back(&fault);
  std::ranges::stable_partition(faults,
                                [](const Json* fault) { return text_of(*fault, "severity") == "error"; });
  const bool is_first = stage.at("previous").is_null();
  for (const Json* fault : faults | std::views::take(most_for_a_stage))
    show_headline(out.write(is_first ? "  has " : "  brings in "), *fault);
  show_rest(out, faults.size(), "fault");
  if (const std::size_t cured = stage.at("resolved").size(); cured > 0)
    out.line(fmt::format("  cures {}", counted(cured, "fault")));
}

void show_stage(Terminal& out, const Json& stage, std::string_view path_before) {
  out.write(file_name(stage), Style::bold).write(": ");
  if (stage.at("nodes").is_null()) {
    out.line("unreadable", Style::error);
  } else if (stage.at("previous").is_null()) {
    out.line(fmt::format("{}{}", path_before.empty() ? "" : "another graph, ",
                         counted(stage.at("nodes"), "node")));
  } else {
    out.write(stage.at("different") ? tally_text(stage) : "no change");
    out.line(text_of(stage, "previous") == path_before
                 ? ""
                 : fmt::format(" (since {})", file_name(stage, "previous")),
             Style::dim);
  }
  show_nodes_by_op(out, stage.at("added"), "+", Style::added);
  show_nodes_by_op(out, stage.at("removed"), "-", Style::removed);
  show_nodes_by_op(out, stage.at("changed"), "~", Style::changed);
  show_aspects(out, stage.at("changed"));
  show_stage_faults(out, stage);
}

void show_fate(Terminal& out, const Json& node) {
  for (const Json& event : node.at("events")) {
    out.write(file_name(event), Style::bold)
        .line(fmt::format(": {} '{}' is {}", text_of(event, "op"), text_of(node, "name"),
                          text_of(event, "event")));
    if (const std::string_view heir = text_of(event, "into"); !heir.empty())
      out.line(fmt::format("    it is now part of '{}'", heir));
    const Json& details = items_of(event, "details");
    for (const Json& detail : details | std::views::take(most_for_a_stage))
      out.write("    ").line(detail_text(detail));
    show_rest(out, details.size(), "change");
  }
  const Json& removal = node.at("removedBy");
  const bool is_back = std::ranges::any_of(
      node.at("events"), [](const Json& event) { return text_of(event, "event") == "removed"; });
  out.line(removal.is_null()
               ? fmt::format("no stage removes '{}'{}", text_of(node, "name"), is_back ? " for good" : "")
               : fmt::format("stage {} ({}) removes '{}'", removal.at("number").get<std::uint64_t>(),
                             text_of(removal, "stage"), text_of(node, "name")),
           Style::bold);
}

}  // namespace

void show_history(Terminal& out, const Json& result) {
  if (result.contains("node")) {
    show_fate(out, result.at("node"));
    return;
  }
  std::string_view path_before;
  for (const Json& stage : result.at("stages"))
    show_stage(out, stage, std::exchange(path_before, text_of(stage, "path")));
  out.line("--node NAME follows one node; 'graphlens diff OLD NEW' shows one stage in full.", Style::dim);
}

}  // namespace graphlens::cli
