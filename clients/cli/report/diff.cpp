#include "clients/cli/report/diff.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>
#include <ranges>

#include "clients/cli/wording.h"

namespace graphlens::cli {
namespace {

/// The hunks show every change; words are for when there are few.
constexpr std::size_t most_in_words = 20;

void show_hunks(Terminal& out, std::string_view text) {
  if (text.empty()) return;
  for (const auto part : std::views::split(text, '\n') | std::views::drop(2)) {
    const std::string_view line(part);
    Style style = Style::plain;
    if (line.starts_with('+')) style = Style::added;
    if (line.starts_with('-')) style = Style::removed;
    if (line.starts_with('@')) style = Style::info;
    out.line(line, style);
  }
}

/// How many changes of this kind a brief result does not list.
std::size_t omitted(const Json& result, std::string_view kind, std::string_view change) {
  for (const Json& entry : items_of(result, "omitted")) {
    if (text_of(entry, "kind") == kind && text_of(entry, "change") == change) return entry.at("count");
  }
  return 0;
}

void show_changed(Terminal& out, std::string_view subject, const Json& change, std::size_t& shown) {
  if (shown++ >= most_in_words) return;
  out.write("changed ", Style::changed).line(subject, Style::bold);
  for (const Json& detail : items_of(change, "details") | std::views::take(most_in_words)) {
    out.write("  ").line(detail_text(detail));
  }
}

void show_in_words(Terminal& out, const Json& result) {
  std::size_t shown = 0;
  for (const Json& other : items_of(result, "others")) {
    if (text_of(other, "change") != "changed") continue;
    const std::string_view name = text_of(other, "name");
    const std::string_view kind = text_of(other, "kind");
    show_changed(out, name.empty() ? std::string(kind) : fmt::format("{} '{}'", kind, name), other, shown);
  }
  for (const Json& node : items_of(result, "changed")) {
    const std::string_view name = text_of(node, node.at("name").is_null() ? "nodeId" : "name");
    show_changed(out, fmt::format("{} '{}'", text_of(node, "op"), name), node, shown);
  }
  for (const Json& entry : items_of(result, "omitted")) {
    if (text_of(entry, "change") == "changed") shown += entry.at("count").get<std::size_t>();
  }
  if (shown > most_in_words) {
    out.line(fmt::format("... and {} more; --format json lists them", grouped(shown - most_in_words)),
             Style::dim);
  }
}

std::string header_change(const Json& result) {
  const auto other = std::ranges::find(result.at("others"), "model",
                                       [](const Json& change) { return text_of(change, "kind"); });
  const std::string_view aspect = text_of(other->at("details").at(0), "aspect");
  return fmt::format("the model's {} changed", aspect == "signature" ? "signatures" : aspect);
}

void show_cosmetics(Terminal& out, const Json& result) {
  const Json& renamed = result.at("renamed");
  const std::uint64_t nodes = renamed.at("nodes");
  const std::uint64_t values = renamed.at("values");
  if (nodes + values > 0) {
    out.line(
        fmt::format("names differ: {} and {} renamed", counted(nodes, "node"), counted(values, "value")));
  }
  for (const Json& port : items_of(renamed, "ports") | std::views::take(most_in_words)) {
    out.line(fmt::format("  {} '{}' is now '{}'", text_of(port, "kind"), text_of(port, "old"),
                         text_of(port, "new")));
  }
  if (const std::uint64_t moved = result.at("moved"); moved > 0) {
    out.line(fmt::format("the order differs: {} moved", counted(moved, "line")));
  }
}

}  // namespace

std::string detail_text(const Json& detail) {
  const auto side = [&](std::string_view field) {
    return detail.at(field).is_null() ? "none" : text_of(detail, field);
  };
  const std::string_view aspect = text_of(detail, "aspect");
  const std::string_view key = text_of(detail, "key");
  std::string what(aspect);
  if (!key.empty()) what = fmt::format("{} {}", aspect == "type" ? "type of output" : aspect, key);
  if (aspect == "weight") what = fmt::format("weight at input {}", key);
  if (side("old") != side("new")) return fmt::format("{}: {} -> {}", what, side("old"), side("new"));
  if (aspect == "source")
    return fmt::format("now comes from a different node, also described as {}", side("new"));
  if (aspect == "input")
    return fmt::format("{}: {} keeps its name, but is now computed by another node", what, side("new"));
  return aspect == "values" ? "its values changed" : what + ": its values changed";
}

std::string tally_text(const Json& result) {
  std::vector<std::string> parts;
  for (const std::string_view change : {"added", "removed", "changed"}) {
    const std::size_t count = items_of(result, change).size() + omitted(result, "node", change);
    if (count > 0) parts.push_back(fmt::format("{} {}", counted(count, "node"), change));
  }
  if (const std::uint64_t retyped = result.at("retyped"); retyped > 0) {
    parts.push_back(fmt::format("{} whose output types changed", counted(retyped, "node")));
  }
  std::map<std::pair<std::string_view, std::string_view>, std::size_t> others;
  for (const Json& other : items_of(result, "others"))
    ++others[{text_of(other, "kind"), text_of(other, "change")}];
  for (const auto& [what, listed] : others) {
    const std::size_t count = listed + omitted(result, what.first, what.second);
    parts.push_back(what.first == "model" ? header_change(result)
                                          : fmt::format("{} {}", counted(count, what.first), what.second));
  }
  return fmt::to_string(fmt::join(parts, ", "));
}

void show_diff(Terminal& out, const Json& result) {
  show_hunks(out, text_of(result, "text"));
  if (result.contains("omittedLines"))
    out.line(fmt::format("... and {} more; --all shows them", counted(result["omittedLines"], "line")),
             Style::dim);
  show_in_words(out, result);
  if (result.at("different")) {
    out.line(tally_text(result), Style::bold);
  } else {
    out.line(result.at("weightsCompared") ? "no difference" : "no difference in structure", Style::bold);
  }
  show_cosmetics(out, result);
}

}  // namespace graphlens::cli
