#include <unistd.h>

#include <charconv>
#include <filesystem>
#include <nlohmann/json.hpp>

#include "clients/cli/client.h"
#include "clients/cli/command_line.h"
#include "clients/cli/commands/commands.h"
#include "clients/cli/report/text.h"
#include "clients/cli/terminal.h"
#include "clients/cli/wording.h"

namespace graphlens::cli {
namespace {

std::int64_t to_integer(const Option& option, const std::string& text) {
  std::int64_t number = 0;
  const char* const last = std::to_address(text.end());
  const auto [end, error] = std::from_chars(text.data(), last, number);
  if (error != std::errc() || end != last || number < 0) {
    throw UsageError(std::string(option.name) + " takes a whole number, 0 or more, not '" + text + "'");
  }
  return number;
}

std::string to_path(const Option& option, const std::string& text) {
  if (text.empty()) throw UsageError(std::string(option.name) + " takes a path, and this one is empty");
  return std::filesystem::absolute(text);
}

Json to_json(const Argument& argument) {
  const Option& option = *argument.option;
  const std::string& last = argument.values.back();
  switch (option.takes) {
    case Takes::nothing: return true;
    case Takes::text: return last;
    case Takes::integer: return to_integer(option, last);
    case Takes::path: return to_path(option, last);
    case Takes::name_or_path:
      return last.contains('/') || last.ends_with(".toml") ? to_path(option, last) : last;
    case Takes::texts:
    case Takes::list: return argument.values;
    case Takes::paths: break;
  }
  Json paths = Json::array();
  for (const std::string& value : argument.values) paths.push_back(to_path(option, value));
  return paths;
}

ColorChoice color_named(std::string_view name) {
  if (name == "auto") return ColorChoice::automatic;
  return name == "always" ? ColorChoice::always : ColorChoice::never;
}

Exit run_request(const Command& command, Invocation& call) {
  if (ProgressBar& progress = call.client.progress(); progress.is_enabled()) {
    progress.begin_step(shown_path(text_of(call.params, "path")));
  }
  const Json result = call.client.call(command.method, call.params);
  call.client.progress().hide();
  if (call.format == "json") {
    call.out.json(result);
  } else {
    command.show(result, call);
  }
  return command.has_findings != nullptr && command.has_findings(result) ? Exit::findings : Exit::ok;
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
  for (const Argument& argument : line.arguments) params[argument.option->field] = to_json(argument);
  Invocation call{.params = params, .format = line.format, .client = client, .out = out, .err = err};
  return line.command->run != nullptr ? line.command->run(call) : run_request(*line.command, call);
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
