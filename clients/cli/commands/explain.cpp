#include <filesystem>
#include <nlohmann/json.hpp>
#include <ranges>

#include "clients/cli/client.h"
#include "clients/cli/commands/commands.h"
#include "clients/cli/report/paragraph.h"
#include "clients/cli/report/targets.h"
#include "clients/cli/terminal.h"
#include "clients/cli/wording.h"

namespace graphlens::cli {
namespace {

void show_model(Terminal& out, std::string_view title, std::string_view text) {
  if (text.empty()) return;
  out.line().line(title, Style::bold).line();
  while (text.starts_with('\n')) text.remove_prefix(1);
  while (text.ends_with('\n')) text.remove_suffix(1);
  for (const auto line : std::views::split(text, '\n')) out.write("    ").line(std::string_view(line));
}

void show_page(Terminal& out, const Json& page) {
  out.write(text_of(page, "code"), Style::accent)
      .write(": ")
      .line(text_of(page, "summary"), Style::bold)
      .line();
  show_paragraph(out, text_of(page, "meaning"));
  const std::string flags(text_of(page, "flags"));
  show_model(out, flags.empty() ? "Example:" : "Example, checked with " + flags + ":",
             text_of(page, "example"));
  out.line().line("The usual cure:", Style::bold).line();
  show_paragraph(out, text_of(page, "cure"));
  show_model(out, "The example, mended:", text_of(page, "mended"));
}

void show_codes(Terminal& out, const Json& pages) {
  constexpr std::size_t code_width = 23;
  for (const Json& page : pages) {
    out.padded(text_of(page, "code"), code_width, Style::bold).line(text_of(page, "summary"));
  }
}

Exit run_explain(Invocation& call) {
  const bool has_code = call.params.contains("code");
  Json params = has_code ? call.params : Json::object();
  if (has_code) params["folder"] = std::filesystem::current_path();
  const Json result = call.client.call(has_code ? "code/explain" : "code/list", params);
  if (call.format == "json") {
    call.out.json(result);
  } else if (result.contains("rule")) {
    show_rule(call.out, result);
  } else if (has_code) {
    show_page(call.out, result);
  } else {
    show_codes(call.out, result.at("codes"));
  }
  return Exit::ok;
}

}  // namespace

Commands explain_commands() {
  Option target = target_option();
  target.help = "Look for the rule in this target alone, which may be a file";
  return {
      {.name = "explain",
       .summary = "Say what a diagnostic code or a target's rule means, and how to cure it",
       .examples = {"graphlens explain unresolved-input", "graphlens explain op-dtype", "graphlens explain"},
       .options = {{.name = "CODE",
                    .field = "code",
                    .help = "A code or a rule; without one, the codes are listed"},
                   target},
       .run = run_explain}};
}

}  // namespace graphlens::cli
