#include "clients/cli/report/rewrite.h"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <map>
#include <nlohmann/json.hpp>
#include <string>

#include "clients/cli/report/diff.h"
#include "clients/cli/report/run.h"
#include "clients/cli/report/text.h"
#include "clients/cli/wording.h"

namespace graphlens::cli {
namespace {

constexpr std::size_t longest_list = 30;
/// More places that passes left alone are only counted.
constexpr std::size_t most_skips = 3;

/// A heading and the first items of a list in the result; nothing for an empty one.
template <class Show>
void show_list(Terminal& out, std::string_view heading, const Json& result, const char* field, Show show,
               std::size_t most = longest_list) {
  const Json& items = result[field];
  if (items.empty()) return;
  out.line(heading, Style::bold);
  const std::size_t shown = std::min(items.size(), most);
  for (std::size_t i = 0; i < shown; ++i) show(out.write("  "), items[i]);
  const std::size_t total =
      result.contains("totals") ? result["totals"].value(field, items.size()) : items.size();
  if (total > shown)
    out.line(fmt::format("  and {} more; --format json lists them", grouped(total - shown)), Style::dim);
}

void show_step(Terminal& out, const Json& step) {
  out.write(text_of(step, "pass"), Style::accent)
      .write(
          fmt::format(": {}, leaving {}", counted(step["places"], "place"), counted(step["nodes"], "node")))
      .line(step["lossy"] == true ? " (lossy)" : "", Style::warning);
}

void show_origin(Terminal& out, const Json& node) {
  out.write(node_text(node, "name"));
  std::string_view joint = " from ";
  for (const Json& source : node["from"])
    out.write(std::exchange(joint, ", "), Style::dim).write(node_text(source, "name"));
  out.line(node["from"].empty() ? " from no node of the original" : "", Style::dim);
}

void show_skip(Terminal& out, const Json& skip) {
  out.write(text_of(skip, "pass"), Style::accent);
  if (skip["refused"] == true) {
    out.write(" did not run", Style::error);
  } else if (!skip["nodeId"].is_null()) {
    out.write(" left ").write(node_text(skip));
  }
  out.write(": ").line(text_of(skip, "reason"));
}

void show_before_and_after(Terminal& out, const Json& result) {
  if (result["steps"].empty()) {
    out.line("No change.");
    return;
  }
  const Json& before = result["before"];
  const Json& after = result["after"];
  out.line(
      fmt::format("Nodes: {} -> {}; weights: {} -> {}", grouped(before["nodes"]), grouped(after["nodes"]),
                  size_text(before["weightBytes"]), size_text(after["weightBytes"])),
      Style::bold);
}

/// What concerns the whole model is always shown.
void show_skips_briefly(Terminal& out, const Json& result) {
  const auto is_general = [](const Json& skip) {
    return skip["refused"] == true || skip["nodeId"].is_null();
  };
  const auto general = static_cast<std::size_t>(std::ranges::count_if(result["skipped"], is_general));
  const std::size_t places = result["totals"]["skipped"].get<std::size_t>() - general;
  if (places <= most_skips) {
    show_list(out, "Skipped", result, "skipped", show_skip);
    return;
  }
  for (const Json& skip : result["skipped"]) {
    if (is_general(skip)) show_skip(out, skip);
  }
  out.line(fmt::format("{} were left as they are; --all says why.", counted(places, "node")), Style::dim);
}

void show_outcome(Terminal& out, const Json& result, bool in_full) {
  const std::size_t most = in_full ? std::numeric_limits<std::size_t>::max() : longest_list;
  if (in_full) {
    show_list(out, "Skipped", result, "skipped", show_skip, most);
  } else {
    show_skips_briefly(out, result);
  }
  if (result.contains("resolvedWaste"))
    out.line(fmt::format("Waste removed: {}.", text_of(result, "resolvedWaste")));
  show_list(out, "Resolved", result, "resolved", show_headline, most);
  show_list(out, "Introduced", result, "introduced", show_headline, most);
  show_list(out, "Errors that remain", result, "remainingErrors", show_headline, most);
}

void show_files(Terminal& out, const Json& result) {
  if (result.contains("verification")) show_comparison(out, result["verification"]);
  if (result.contains("notWritten"))
    out.line(fmt::format("Nothing was written, as {}.", text_of(result, "notWritten")), Style::error);
  for (const Json& file : result["files"]) {
    out.write("Wrote ").write(shown_path(text_of(file, "path")), Style::bold);
    out.line(fmt::format(" ({})", size_text(file["bytes"])), Style::dim);
  }
  for (const Json& path : items_of(result, "removedFiles")) {
    out.write("Removed ").write(shown_path(path.get<std::string>()), Style::bold);
    out.line(" (it belonged to the model that was replaced)", Style::dim);
  }
  for (const Json& note : items_of(result, "notes"))
    out.write("note: ", Style::warning).line(note.get<std::string>());
}

/// "Shape 'size'", or "6 Shape nodes".
std::string nodes_text(const Json& group) {
  if (group["count"] != 1) return fmt::format("{} {} nodes", grouped(group["count"]), text_of(group, "op"));
  if (group["node"].is_null()) return fmt::format("1 {} node", text_of(group, "op"));
  return node_text(group);
}

void show_uncured(Terminal& out, const Json& fault) {
  out.write(text_of(fault, "message"));
  const bool is_named = fault["count"] == 1 && text_of(fault, "message").contains(text_of(fault, "node"));
  out.write(is_named ? "" : fmt::format(" ({})", nodes_text(fault)));
  out.line(fmt::format("  [{}]", text_of(fault, "rule")), Style::dim);
  if (fault["reasons"].empty()) out.line("    No equal form is known that the target takes.", Style::dim);
  for (const Json& reason : fault["reasons"])
    out.write("    Not rewritten: ", Style::dim).line(reason.get<std::string>());
}

void show_fix(Terminal& out, const Json& fix) {
  if (!text_of(fix, "op").empty()) out.write(nodes_text(fix), Style::accent).write(": ");
  out.write(text_of(fix, "title")).write(fix["safe"] == true ? "" : " (unsafe)", Style::warning);
  if (fix.contains("rule")) {
    out.line(fmt::format("  [{}]", text_of(fix, "rule")), Style::dim);
    return;
  }
  out.line(fmt::format("  [{}] {}", text_of(fix, "code"), text_of(fix, "message")), Style::dim);
}

void show_port(Terminal& out, const Json& port) {
  out.write(text_of(port, "name")).write(": ").line(type_text(port));
}

std::string places_text(const Json& pass) {
  if (pass["places"].is_null()) return "n/a";
  return pass["places"] == 0 ? "-" : counted(pass["places"], "place");
}

void show_pass_notes(Terminal& out, const Json& pass, std::size_t indent) {
  const auto note = [&](std::string_view text) { out.padded({}, indent).line(text, Style::dim); };
  std::string steps;
  for (const Json& step : pass["steps"]) steps += (steps.empty() ? "runs " : ", ") + step.get<std::string>();
  if (!steps.empty()) note(steps);
  for (const Json& option : pass["options"]) {
    const std::string_view value = option["default"].is_null() ? "VALUE" : text_of(option, "default");
    note(fmt::format(":{}={}  {}", text_of(option, "name"), value, text_of(option, "summary")));
  }
  if (pass.contains("reason")) note(text_of(pass, "reason"));
}

}  // namespace

void show_passes(Terminal& out, const Json& result) {
  std::size_t name_width = 0;
  std::size_t places_width = 0;
  for (const Json& pass : result["passes"]) {
    name_width = std::max(name_width, text_of(pass, "name").size() + 2);
    if (pass.contains("places")) places_width = std::max(places_width, places_text(pass).size() + 2);
  }
  // The general passes have no converter, and so come first.
  std::map<std::string_view, std::vector<const Json*>> by_converter;
  for (const Json& pass : result["passes"]) by_converter[text_of(pass, "converter")].push_back(&pass);
  for (const auto& [converter, passes] : by_converter) {
    if (!converter.empty()) out.line();
    out.line(converter.empty() ? "General passes"
                               : fmt::format("Passes that do what the converter of {} does", converter),
             Style::bold);
    for (const Json* pass : passes) {
      out.padded(text_of(*pass, "name"), name_width, Style::accent);
      if (pass->contains("places")) out.padded(places_text(*pass), places_width, Style::bold);
      out.write(text_of(*pass, "summary")).line(pass->at("lossy") == true ? " (lossy)" : "", Style::warning);
      show_pass_notes(out, *pass, name_width + places_width + 2);
    }
  }
}

void show_preview(Terminal& out, const Json& result, bool in_full) {
  show_before_and_after(out, result);
  if (!result["steps"].empty()) show_diff(out, result);
  show_list(out, "Steps", result, "steps", show_step);
  show_list(out, "Origins", result, "origins", show_origin);
  show_outcome(out, result, in_full);
}

void show_each_step(Terminal& out, const Json& result, bool in_full) {
  show_before_and_after(out, result);
  for (const Json& step : result["steps"]) {
    show_step(out, step);
    show_diff(out, step);
    out.line();
  }
  show_list(out, "Origins", result, "origins", show_origin);
  show_outcome(out, result, in_full);
}

void show_applied(Terminal& out, const Json& result, bool in_full) {
  show_before_and_after(out, result);
  show_list(out, "Steps", result, "steps", show_step);
  show_outcome(out, result, in_full);
  show_files(out, result);
}

void show_fixed(Terminal& out, const Json& result, bool tried_unsafe) {
  if (result["applied"].empty()) out.line("No fix applies.");
  show_list(out, "Fixed", result, "applied", show_fix);
  show_list(out, "Not cured", result, "uncured", show_uncured);
  Json others{{"remaining", Json::array()}};
  for (const Json& fault : result["remaining"]) {
    const auto is_it = [&](const Json& uncured) {
      return text_of(uncured, "rule") == text_of(fault, "rule");
    };
    if (std::ranges::none_of(result["uncured"], is_it)) others["remaining"].push_back(fault);
  }
  show_list(out, "Remaining", others, "remaining", show_headline);
  const auto has_offer = [](const Json& fault) {
    return std::ranges::any_of(items_of(fault, "fixes"),
                               [](const Json& fix) { return fix["safe"] == false; });
  };
  if (const auto offers = std::ranges::count_if(result["remaining"], has_offer); offers > 0) {
    const std::string faults = counted(static_cast<std::uint64_t>(offers), "fault");
    out.line(
        tried_unsafe
            ? fmt::format("The fix offered for {} could not be applied.", faults)
            : fmt::format(
                  "--unsafe would apply the fix offered for {}, which may change what the model computes.",
                  faults),
        Style::dim);
  }
  show_files(out, result);
}

void show_extracted(Terminal& out, const Json& result) {
  out.line(fmt::format("Extracted {}.", counted(result["nodes"], "node")));
  show_list(out, "Inputs", result, "inputs", show_port);
  show_list(out, "Outputs", result, "outputs", show_port);
  show_list(out, "Inputs of the model that the outputs also need", result, "addedInputs",
            [](Terminal& terminal, const Json& name) { terminal.line(name.get<std::string>()); });
  show_list(out, "Faults", result, "remaining", show_headline);
  show_files(out, result);
}

}  // namespace graphlens::cli
