#pragma once

#include <span>
#include <stdexcept>
#include <string>
#include <vector>

#include "clients/cli/command.h"

namespace graphlens::cli {

class UsageError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

struct Argument {
  const Option* option = nullptr;
  std::vector<std::string> values;
};

struct CommandLine {
  /// Null if only `help` was asked for.
  const Command* command = nullptr;
  std::vector<Argument> arguments;
  std::string format = "text";
  std::string color = "auto";
  /// The answer to --help or --version.
  std::string help;
};

/// `words` do not include the program's name. Throws `UsageError`.
CommandLine parse_command_line(const Commands& commands, std::span<const char* const> words);

}  // namespace graphlens::cli
