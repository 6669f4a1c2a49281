#include <unistd.h>

#include <nlohmann/json.hpp>

#include "clients/cli/client.h"
#include "clients/cli/command_line.h"
#include "clients/cli/commands/commands.h"
#include "clients/cli/report/text.h"
#include "clients/cli/terminal.h"

namespace graphlens::cli {
namespace {

ColorChoice color_named(std::string_view name) {
  if (name == "auto") return ColorChoice::automatic;
  return name == "always" ? ColorChoice::always : ColorChoice::never;
}

Exit run(std::span<const char* const> words, Client& client, Terminal& out, Terminal& err) {
  const Commands commands = all_commands();
  const CommandLine line = parse_command_line(commands, words);
  if (line.command == nullptr) {
    out.lines(line.help);
    return Exit::ok;
  }

  out.choose_color(color_named(line.color));
  err.choose_color(color_named(line.color));
  Json params = Json::object();
  for (const Argument& argument : line.arguments)
    params[argument.option->field] = argument.option->parameter(argument.values);
  Invocation call{.params = params, .format = line.format, .client = client, .out = out, .err = err};
  return line.command->invoke(call);
}

Exit run_and_report(std::span<const char* const> words) {
  Terminal out(STDOUT_FILENO);
  Terminal err(STDERR_FILENO);
  Client client(err);
  Exit exit = Exit::ok;
  try {
    exit = run(words, client, out, err);
    client.progress().hide();
    out.flush();
  } catch (const std::exception& failure) {
    client.progress().hide();
    exit = report_failure(err, failure);
    out.flush();
  }
  err.flush();
  return exit;
}

}  // namespace
}  // namespace graphlens::cli

int main(int argc, char** argv) {
  using graphlens::cli::Exit;
  try {
    return static_cast<int>(graphlens::cli::run_and_report({argv + 1, argv + argc}));
  } catch (...) {
    // Not even the reason could be written.
    return static_cast<int>(Exit::failure);
  }
}
