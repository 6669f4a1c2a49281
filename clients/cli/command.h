#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "protocol/json.h"

namespace graphlens::cli {

class Client;
class Terminal;

/// Ordered from best to worst.
enum class Exit : std::uint8_t {
  ok = 0,
  /// The model has errors, nothing matched, or there is a difference.
  findings = 1,
  /// The request could not be carried out.
  failure = 2,
};

/// What an option takes, and what it becomes among the method's parameters.
enum class Takes : std::uint8_t {
  /// true
  nothing,
  text,
  /// A number that is not negative.
  integer,
  /// A string, made absolute.
  path,
  /// An array of strings, each made absolute if it has a slash or names a ".toml" file.
  name_or_path,
  /// An array of strings: the option may be repeated.
  texts,
  /// The same, and each is split at commas.
  list,
  /// An array of absolute paths.
  paths,
  /// The same, and each may have "NAME=" before it.
  named_paths,
};

struct Option {
  /// "--op", "-o,--output" or, for a positional argument, "MODEL".
  std::string_view name;
  /// The parameter that it sets, if it is given.
  std::string_view field;
  Takes takes = Takes::text;
  std::string_view help;
  /// What the help calls a flag's value: "GLOB".
  std::string_view value_name;
  bool required = false;
  /// If there are any, it takes nothing else.
  std::vector<std::string_view> choices;

  /// What its values become among the parameters. Throws `UsageError`.
  [[nodiscard]] Json parameter(const std::vector<std::string>& values) const;
};

/// What a command works with.
struct Invocation {
  /// An object with a field for each option that was given.
  const Json& params;
  /// "text", "json", or one of `Command::extra_formats`.
  std::string_view format;
  Client& client;
  Terminal& out;
  Terminal& err;
};

/// Every command has --format and --color besides its own options.
struct Command {
  std::string_view name;
  std::string_view summary;
  /// Whole command lines, for the help.
  std::vector<std::string_view> examples;
  std::vector<Option> options;

  /// Called with the options as its parameters.
  std::string_view method;
  /// Prints the result for people. With --format json, it is printed as it is instead.
  void (*show)(const Json& result, Invocation& call) = nullptr;
  /// Whether the exit code is 1, in any format. Null for "never".
  bool (*has_findings)(const Json& result) = nullptr;

  /// In place of the three above, for a command that is more than one request.
  Exit (*run)(Invocation& call) = nullptr;
  std::vector<std::string_view> extra_formats;

  /// --format and --color.
  [[nodiscard]] std::array<Option, 2> common_options() const;
  Exit invoke(Invocation& call) const;
};

using Commands = std::vector<Command>;

/// MODEL, required, as "path".
Option model_option();
/// --input-shape, as "inputShapes".
Option input_shape_option();
/// --dim, as "dims".
Option dim_option();
/// --target, as "target".
Option target_option();

}  // namespace graphlens::cli
