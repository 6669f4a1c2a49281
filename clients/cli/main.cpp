#include <filesystem>
#include <nlohmann/json.hpp>

#include "clients/cli/client.h"
#include "clients/cli/command_line.h"
#include "clients/cli/commands/commands.h"
#include "clients/cli/report/text.h"
#include "clients/cli/terminal.h"
#include "clients/cli/wording.h"
#include "os/file.h"

namespace graphlens::cli {
namespace {

ColorChoice color_named(std::string_view name) {
  if (name == "auto") return ColorChoice::automatic;
  return name == "always" ? ColorChoice::always : ColorChoice::never;
}

/// The daemon cannot open our descriptors by the names that a shell gives them, as for `<(…)`.
void share_inputs(const Option& option, Json& parameter) {
  const bool has_paths =
      option.takes == Takes::path || option.takes == Takes::paths || option.takes == Takes::name_or_path;
  if (!has_paths || option.field == "output") return;
  // A string counts as a list of one.
  for (Json& path : parameter) {
    const auto given = path.get<std::string>();
    const std::string shared = shareable_path(given);
    if (shared.starts_with("/proc/")) show_path_as(shared, given);
    path = shared;
  }
}

Exit run(std::span<const char* const> words, Client& client, Terminal& out, Terminal& err) try {
  const Commands commands = all_commands();
  const CommandLine line = parse_command_line(commands, words);
  if (line.command == nullptr) {
    out.lines(line.help);
    return Exit::ok;
  }

  out.choose_color(color_named(line.color));
  err.choose_color(color_named(line.color));
  Json params = Json::object();
  for (const Argument& argument : line.arguments) {
    params[argument.option->field] = argument.option->parameter(argument.values);
    share_inputs(*argument.option, params[argument.option->field]);
  }
  Invocation call{.params = params, .format = line.format, .client = client, .out = out, .err = err};
  return line.command->invoke(call);
} catch (const std::filesystem::filesystem_error&) {
  if (std::error_code error; !std::filesystem::current_path(error).empty()) throw;
  throw std::runtime_error("the working folder has been removed or replaced; cd to it again, or to another");
}

Exit run_and_report(std::span<const char* const> words) {
  Terminal out(standard_output);
  Terminal err(standard_error);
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
