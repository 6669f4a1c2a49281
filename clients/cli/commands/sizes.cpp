#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <set>

#include "clients/cli/commands/commands.h"
#include "clients/cli/report/text.h"
#include "clients/cli/terminal.h"
#include "clients/cli/wording.h"

namespace graphlens::cli {
namespace {

void show_condition(Terminal& out, const Json& condition, Style style) {
  out.line().line(text_of(condition, "message"), style);
  if (condition.contains("failsAt"))
    out.write("   = ", Style::accent)
        .write("fails at ", Style::error)
        .line(dims_text(condition.at("failsAt")));
  show_remark(out, "because", text_of(condition, "reason"));
  show_source(out, condition);
  if (condition.contains("origin")) show_remark(out, "note", text_of(condition.at("origin"), "message"));
  show_remark(out, "help", text_of(condition, "help"));
}

void show_symbols(Terminal& out, const Json& result) {
  constexpr std::size_t most_shown = 12;
  std::size_t shown = 0;
  for (const auto& [symbol, places] : result.at("symbols").items()) {
    if (shown++ == most_shown) break;
    const std::string others =
        places.size() > 1 ? fmt::format(", and {} more taken to be equal", places.size() - 1) : "";
    out.line(fmt::format("  {} is axis {} of '{}'{}", symbol, places.at(0).at(1).get<int>(),
                         places.at(0).at(0).get<std::string>(), others),
             Style::dim);
  }
  if (shown > most_shown)
    out.line(fmt::format("  ... and {} more", result.at("symbols").size() - most_shown), Style::dim);
}

bool is_broken(const Json& condition) { return condition.contains("failsAt"); }

std::string_view verdict_of(const Json& result) {
  if (!result.at("errors").empty()) return "has errors";
  if (result.at("runsAtNoSize") == true) return "runs at no size";
  if (!result.at("conditions").empty()) return "runs only at some sizes";
  if (!result.at("undecided").empty()) return "has no known condition on its sizes";
  return result.at("symbols").empty() ? "has no open sizes" : "runs at any size";
}

void show_undecided(Terminal& out, const Json& result) {
  constexpr std::size_t most_shown = 10;
  const auto total = result.at("undecidedTotal").get<std::size_t>();
  if (total == 0) return;
  out.line().line("Not decided, so a size that meets the conditions may still fail:", Style::warning);
  for (std::size_t at = 0; at < std::min(total, most_shown); ++at) {
    const Json& entry = result.at("undecided").at(at);
    out.write("  ");
    if (entry.contains("op")) {
      const std::string_view name = text_of(entry, "node");
      out.write(
          fmt::format("{} '{}': ", text_of(entry, "op"), name.empty() ? text_of(entry, "nodeId") : name));
    }
    out.line(text_of(entry, "reason"));
  }
  if (total > most_shown) out.line(fmt::format("  ... and {} more", grouped(total - most_shown)), Style::dim);
}

void show_examples(Terminal& out, const Json& result) {
  if (result.at("symbols").empty() || result.at("runsAtNoSize") == true || !result.at("errors").empty())
    return;
  const std::string_view verb = result.at("undecided").empty() ? "run" : "meet the conditions";
  std::set<std::string> free;
  for (const auto& [symbol, places] : result.at("symbols").items()) free.insert(symbol);
  for (const Json& condition : result.at("conditions")) {
    for (const Json& symbol : condition.at("symbols")) free.erase(symbol.get<std::string>());
  }
  const auto show = [&](std::string_view label, const Json& sizes) {
    out.write(fmt::format("{} that {}: ", label, verb), Style::bold)
        .line(sizes.is_null() ? "none were found" : dims_text(sizes));
  };
  out.line();
  if (!free.empty()) out.write("No condition on: ", Style::bold).line(fmt::to_string(fmt::join(free, ", ")));
  show("Smallest sizes", result.at("example"));
  if (std::ranges::any_of(result.at("conditions"), is_broken) || !result.value("meetsAsked", true)) {
    show("Nearest sizes", result.at("nearest"));
  } else if (result.contains("nearest")) {
    out.line(fmt::format("The sizes that were asked for {}.", verb), Style::added);
  }
}

void show_sizes(const Json& result, Invocation& call) {
  Terminal& out = call.out;
  out.write(shown_path(text_of(result, "path")), Style::bold).write(" ").line(verdict_of(result));
  show_symbols(out, result);
  if (!result.at("errors").empty()) out.line();
  for (const Json& error : result.at("errors")) show_headline(out, error);
  for (const Json& condition : result.at("conditions"))
    show_condition(out, condition, is_broken(condition) ? Style::error : Style::bold);
  for (const Json& warning : result.at("warnings")) show_condition(out, warning, Style::warning);
  show_undecided(out, result);
  show_examples(out, result);
  for (const Json& assumption : result.at("assumptions")) {
    if (const std::string text = assumption; !text.ends_with("equal")) out.line(text + ".", Style::dim);
  }
}

bool has_failing_sizes(const Json& result) {
  return result.at("runsAtNoSize") == true || !result.at("errors").empty() ||
         std::ranges::any_of(result.at("conditions"), is_broken);
}

}  // namespace

Commands sizes_commands() {
  return {{.name = "sizes",
           .summary = "Say at which input sizes a model runs, and which node needs each condition",
           .examples = {"graphlens sizes net.onnx", "graphlens sizes net.onnx --dim height=100,width=100"},
           .options = {model_option(), dim_option(), input_shape_option()},
           .method = "model/sizes",
           .show = show_sizes,
           .has_findings = has_failing_sizes}};
}

}  // namespace graphlens::cli
