#include "clients/cli/command_line.h"

#include <CLI/CLI.hpp>
#include <algorithm>

#include "protocol/version.h"

namespace graphlens::cli {
namespace {

constexpr std::string_view exit_codes =
    "Exit codes:\n"
    "  0  done, and no error in the model\n"
    "  1  the model has errors, nothing matched, or there is a difference\n"
    "  2  the request could not be carried out\n";

std::string overview(const Commands& commands) {
  constexpr std::size_t name_width = 13;
  std::string text =
      "Checks, explores and rewrites neural-network graphs.\n\n"
      "Usage: graphlens COMMAND [OPTIONS]\n"
      "       graphlens --help | --version\n\n"
      "Commands:\n";
  for (const Command& command : commands) {
    std::string name(command.name);
    name.resize(std::max(name_width, name.size() + 1), ' ');
    text.append("  ").append(name).append(command.summary).append("\n");
  }
  text += "\nExamples:\n";
  for (const Command& command : commands) {
    if (!command.examples.empty()) text.append("  ").append(command.examples.front()).append("\n");
  }
  return text.append("\n").append(exit_codes).append("\n'graphlens COMMAND --help' tells more.\n");
}

const Command& command_named(const Commands& commands, std::string_view name) {
  const auto found = std::ranges::find(commands, name, &Command::name);
  if (found != commands.end()) return *found;
  std::string names;
  for (const Command& command : commands) names.append(names.empty() ? "" : ", ").append(command.name);
  throw UsageError("'" + std::string(name) + "' is not a command; the commands are " + names);
}

void restrict_to(CLI::Option& parser, const std::vector<std::string_view>& choices) {
  std::string listed;
  for (const std::string_view choice : choices) listed.append(listed.empty() ? "" : "|").append(choice);
  parser.type_name(listed)->check([choices, listed](const std::string& value) {
    return std::ranges::contains(choices, value) ? "" : "'" + value + "' is not one of " + listed;
  });
}

CLI::Option* add_option(CLI::App& app, const Option& option) {
  const std::string name(option.name);
  const std::string help(option.help);
  if (option.takes == Takes::nothing) return app.add_flag(name, help)->disable_flag_override();

  CLI::Option* parser = app.add_option(name, CLI::callback_t(), help);
  parser->type_name(std::string(option.value_name))->required(option.required);
  if (option.takes == Takes::texts || option.takes == Takes::list || option.takes == Takes::paths ||
      option.takes == Takes::named_paths || option.takes == Takes::name_or_path) {
    parser->take_all();
    // A flag takes one value each time, so that it cannot swallow the model's path.
    if (!name.starts_with('-')) parser->expected(1, -1)->allow_extra_args();
  }
  if (option.takes == Takes::list) parser->delimiter(',');
  if (!option.choices.empty()) restrict_to(*parser, option.choices);
  return parser;
}

std::string help_for(const CLI::App& app, const Command& command) {
  std::string text = app.help();
  text.erase(text.find_last_not_of('\n') + 1);
  text += "\n\nEXAMPLES:\n";
  for (const std::string_view example : command.examples) text.append("  ").append(example).append("\n");
  return text;
}

// Only the command that was named gets a parser, which keeps the start short however many there are.
CommandLine parse_options(const Command& command, std::span<const char* const> words) {
  CLI::App app(std::string(command.summary), "graphlens " + std::string(command.name));
  std::vector<const CLI::Option*> parsers;
  parsers.reserve(command.options.size());
  for (const Option& option : command.options) parsers.push_back(add_option(app, option));
  const auto [format, color] = command.common_options();
  const CLI::Option* format_parser = add_option(app, format)->take_last();
  const CLI::Option* color_parser = add_option(app, color);

  try {
    app.parse(static_cast<int>(words.size()), words.data());
  } catch (const CLI::CallForHelp&) {
    return {.help = help_for(app, command)};
  } catch (const CLI::ParseError& error) {
    throw UsageError(std::string(error.what()) + "; see '" + app.get_name() + " --help'");
  }

  CommandLine line{.command = &command};
  for (std::size_t at = 0; at < parsers.size(); ++at) {
    if (!parsers[at]->empty()) line.arguments.emplace_back(&command.options[at], parsers[at]->results());
  }
  if (!format_parser->empty()) line.format = format_parser->results().back();
  if (!color_parser->empty()) line.color = color_parser->results().back();
  return line;
}

bool takes_a_value(std::string_view word) { return word == "--format" || word == "--color"; }

}  // namespace

CommandLine parse_command_line(const Commands& commands, std::span<const char* const> words) {
  // The options that every command has may also stand before it.
  std::size_t at = 0;
  while (at < words.size()) {
    const std::string_view word = words[at];
    if (!takes_a_value(word.substr(0, word.find('=')))) break;
    at += word.contains('=') ? 1 : 2;
  }
  if (at >= words.size()) throw UsageError("a command is required; see 'graphlens --help'");

  const std::string_view name = words[at];
  if (name == "--version" || name == "-V") return {.help = "graphlens " + std::string(version())};
  if (name == "--help" || name == "-h" || name == "help") {
    if (at + 1 == words.size()) return {.help = overview(commands)};
    return parse_options(command_named(commands, words[at + 1]), std::array{words[at + 1], "--help"});
  }
  std::vector<const char*> ordered(words.begin(), words.end());
  const auto command = ordered.begin() + static_cast<std::ptrdiff_t>(at);
  std::rotate(ordered.begin(), command, command + 1);
  return parse_options(command_named(commands, name), ordered);
}

}  // namespace graphlens::cli
