#include <fmt/format.h>
#include <fmt/ranges.h>

#include <ranges>

#include "clients/cli/commands/commands.h"
#include "clients/cli/terminal.h"
#include "clients/cli/wording.h"

namespace graphlens::cli {
namespace {

std::vector<Option> every_option(const Command& command) {
  std::vector<Option> options = command.options;
  options.append_range(command.common_options());
  options.push_back({.name = "--help", .takes = Takes::nothing, .help = "Show the options"});
  return options;
}

/// None for a positional argument.
std::vector<std::string_view> flags_of(const Option& option) {
  std::vector<std::string_view> flags;
  for (const auto part : std::views::split(option.name, ',')) {
    if (part.front() == '-') flags.emplace_back(part);
  }
  return flags;
}

/// For a place between single quotes.
std::string prose(std::string_view text) {
  std::string result;
  for (const char letter : text) result += letter == '\'' ? R"('\'')" : std::string(1, letter);
  return result;
}

/// Sets `offered` from `command`, `previous` and `current`, in a way that Bash and Zsh share. None means
/// files.
std::string choice_of_words(const Commands& commands) {
  std::string text = fmt::format("  case $command,$previous,$current in\n    ,*) offered='{}' ;;\n",
                                 fmt::join(std::views::transform(commands, &Command::name), " "));
  for (const Command& command : commands) {
    std::vector<std::string_view> flags;
    for (const Option& option : every_option(command)) {
      const auto own = flags_of(option);
      flags.append_range(own);
      if (option.choices.empty()) continue;
      text += fmt::format("    {0},{1},[!-]* | {0},{1},) offered='{2}' ;;\n", command.name,
                          own.empty() ? command.name : own.back(), fmt::join(option.choices, " "));
    }
    text += fmt::format("    {},*,-*) offered='{}' ;;\n", command.name, fmt::join(flags, " "));
  }
  return text + "  esac\n";
}

std::string for_bash(const Commands& commands) {
  return fmt::format(R"(_graphlens() {{
  local command='' previous=$3 current=$2 offered=''
  ((COMP_CWORD == 1)) || command=${{COMP_WORDS[1]}}
{}  mapfile -t COMPREPLY < <(compgen -W "$offered" -- "$current")
}}
complete -o default -F _graphlens graphlens
)",
                     choice_of_words(commands));
}

std::string for_zsh(const Commands& commands) {
  return fmt::format(R"(#compdef graphlens
local command='' previous=$words[CURRENT-1] current=$words[CURRENT] offered=''
((CURRENT == 2)) || command=$words[2]
{}if [[ -n $offered ]]; then compadd -- ${{=offered}}; else _files; fi
)",
                     choice_of_words(commands));
}

std::string for_fish(const Commands& commands) {
  std::string text;
  for (const Command& command : commands) {
    text += fmt::format("complete -c graphlens -n __fish_use_subcommand -f -a {} -d '{}'\n", command.name,
                        prose(command.summary));
    for (const Option& option : every_option(command)) {
      std::string what;
      for (const std::string_view flag : flags_of(option))
        what +=
            flag.starts_with("--") ? fmt::format(" -l {}", flag.substr(2)) : fmt::format(" -s {}", flag[1]);
      if (!what.empty() && option.takes != Takes::nothing) what += " -r";
      if (!option.choices.empty()) what += fmt::format(" -f -a '{}'", fmt::join(option.choices, " "));
      if (what.empty()) continue;
      text += fmt::format("complete -c graphlens -n '__fish_seen_subcommand_from {}'{} -d '{}'\n",
                          command.name, what, prose(option.help));
    }
  }
  return text;
}

Exit print_completions(Invocation& call) {
  const std::string_view shell = text_of(call.params, "shell");
  const auto script = shell == "bash" ? for_bash : shell == "zsh" ? for_zsh : for_fish;
  call.out.verbatim(script(all_commands()));
  return Exit::ok;
}

}  // namespace

Commands completion_commands() {
  return {{.name = "completions",
           .summary = "Print the script that completes commands and options in a shell",
           .examples = {"source <(graphlens completions bash)"},
           .options = {{.name = "SHELL",
                        .field = "shell",
                        .help = "The shell",
                        .required = true,
                        .choices = {"bash", "zsh", "fish"}}},
           .run = print_completions}};
}

}  // namespace graphlens::cli
