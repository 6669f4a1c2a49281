#include "clients/cli/mcp/tools.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>
#include <ranges>

#include "clients/cli/command_line.h"
#include "clients/cli/report/text.h"
#include "clients/cli/terminal.h"
#include "protocol/error.h"

namespace graphlens::cli {
namespace {

struct Offer {
  std::string_view command;
  /// In place of the command's own default, which suits a pager.
  int limit = 0;
};

constexpr auto offers = std::to_array<Offer>({{"check"},
                                              {"sizes"},
                                              {"info"},
                                              {"cost"},
                                              {"node"},
                                              {"find", 50},
                                              {"trace", 50},
                                              {"tensor", 64},
                                              {"print", 80},
                                              {"diff"},
                                              {"run"},
                                              {"compare"},
                                              {"passes"},
                                              {"preview"},
                                              {"targets"},
                                              {"fix"},
                                              {"explain"}});
/// They keep running, serve only the exit code, or load a library.
constexpr auto withheld_fields = std::to_array<std::string_view>({"watch", "strict", "quiet", "runtime"});

/// No tool writes, so a command that can is a dry run.
constexpr auto writing_fields =
    std::to_array<std::string_view>({"output", "force", "externalData", "dryRun"});

constexpr std::size_t most_answer_bytes = 16'000;
/// The totals, and how to get the next page, stand at the end.
constexpr std::size_t kept_end_bytes = 1'000;

int default_limit(const Command& command) {
  return std::ranges::find(offers, command.name, &Offer::command)->limit;
}

/// A tool takes one path where the command takes several.
std::string_view key_of(const Option& option) { return option.takes == Takes::paths ? "path" : option.field; }

bool is_list(const Option& option) {
  return option.takes == Takes::texts || option.takes == Takes::list || option.takes == Takes::named_paths;
}

Json schema_of(const Command& command, const Option& option) {
  Json schema{{"type", "string"}, {"description", option.help}};
  if (option.takes == Takes::nothing) schema["type"] = "boolean";
  if (option.takes == Takes::integer) schema.update({{"type", "integer"}, {"minimum", 0}});
  if (is_list(option)) {
    schema.update({{"type", "array"}, {"items", {{"type", "string"}}}});
    if (!option.value_name.empty())
      schema["description"] = fmt::format("{}. Each item is {}", option.help, option.value_name);
  }
  if (option.takes == Takes::name_or_path || option.takes == Takes::list) {
    schema.erase("type");
    schema.erase("items");
    schema["anyOf"] = {Json{{"type", "string"}}, Json{{"type", "array"}, {"items", {{"type", "string"}}}}};
  }
  if (option.field == "limit") {
    schema.update({{"description", option.help.substr(0, option.help.rfind(" ("))},
                   {"default", default_limit(command)}});
  }
  return schema;
}

void require_type(const Option& option, const Json& value) {
  const auto require = [&](bool holds, std::string_view what) {
    if (!holds) throw UsageError(fmt::format("'{}' must be {}", key_of(option), what));
  };
  if (option.takes == Takes::nothing) {
    require(value.is_boolean(), "true or false");
  } else if (option.takes == Takes::integer) {
    require(whole_number(value).value_or(-1) >= 0, "a whole number, 0 or more");
  } else if (is_list(option) || (option.takes == Takes::name_or_path && value.is_array())) {
    require(value.is_array() && std::ranges::all_of(value, &Json::is_string), "a list of strings");
  } else {
    require(value.is_string(), "a string");
  }
}

Json parameter_for(const Option& option, const Json& value) {
  if (option.takes == Takes::list && value.is_string()) return value;
  require_type(option, value);
  const bool has_paths = option.takes == Takes::named_paths || option.takes == Takes::name_or_path;
  if (has_paths && value.is_array() && !value.empty()) return option.parameter(value);
  if (!value.is_string()) return value;
  return option.parameter({value.get<std::string>()});
}

Json parameters_for(const Command& command, const Json& arguments) {
  if (!arguments.is_object()) throw UsageError("the arguments must be an object");
  Json params = Json::object();
  if (default_limit(command) > 0) params["limit"] = default_limit(command);
  if (command.name == "fix") params["dryRun"] = true;
  for (const auto& [key, value] : arguments.items()) {
    const auto option = std::ranges::find(command.options, key, key_of);
    if (option == command.options.end()) {
      throw UsageError(fmt::format("{} takes no '{}'; it takes {}", command.name, key,
                                   fmt::join(std::views::transform(command.options, key_of), ", ")));
    }
    const bool is_off = value.is_null() || (option->takes == Takes::nothing && value == false);
    if (!is_off) params[option->field] = parameter_for(*option, value);
  }
  for (const Option& option : command.options) {
    if (option.required && !params.contains(option.field))
      throw UsageError(fmt::format("{} needs '{}'", command.name, key_of(option)));
  }
  return params;
}

/// Leaves whole lines out of the middle.
std::string fitted(std::string text) {
  if (text.size() <= most_answer_bytes) return text;
  const std::size_t begin = text.rfind('\n', most_answer_bytes - kept_end_bytes) + 1;
  const std::size_t end = std::min(text.find('\n', text.size() - kept_end_bytes), text.size() - 1) + 1;
  const auto lines = std::ranges::count(std::string_view(text).substr(begin, end - begin), '\n');
  return text.replace(begin, end - begin,
                      fmt::format("[{} lines left out; ask for less at a time]\n", lines));
}

}  // namespace

Tools::Tools(const Commands& commands, Client& client) : client_(&client) {
  for (const Offer& offer : offers) {
    Command& command = commands_.emplace_back(*std::ranges::find(commands, offer.command, &Command::name));
    if (command.name == "fix")
      command.summary = "Say what fix would repair and rewrite for a target, and what it cannot cure";
    std::erase_if(command.options, [](const Option& option) {
      return std::ranges::contains(withheld_fields, option.field) ||
             std::ranges::contains(writing_fields, option.field);
    });
  }
}

Json Tools::descriptions() const {
  Json tools = Json::array();
  for (const Command& command : commands_) {
    Json schema{{"type", "object"}, {"required", Json::array()}, {"additionalProperties", false}};
    for (const Option& option : command.options) {
      schema["properties"][key_of(option)] = schema_of(command, option);
      if (option.required) schema["required"].push_back(key_of(option));
    }
    tools.push_back({{"name", command.name},
                     {"description", command.summary},
                     {"inputSchema", std::move(schema)},
                     {"annotations", {{"readOnlyHint", true}, {"openWorldHint", false}}}});
  }
  return tools;
}

Json Tools::call(std::string_view name, const Json& arguments) {
  const auto command = std::ranges::find(commands_, name, &Command::name);
  if (command == commands_.end())
    throw RpcError(ErrorCode::invalid_params, fmt::format("there is no tool called '{}'", name));

  std::string text;
  Terminal page(text);
  bool has_failed = true;
  try {
    const Json params = parameters_for(*command, arguments);
    Invocation call{.params = params, .format = "text", .client = *client_, .out = page, .err = page};
    has_failed = command->invoke(call) == Exit::failure;
  } catch (const std::exception& failure) {
    report_failure(page, failure);
  }
  page.flush();
  return {{"content", Json::array({{{"type", "text"}, {"text", fitted(std::move(text))}}})},
          {"isError", has_failed}};
}

}  // namespace graphlens::cli
