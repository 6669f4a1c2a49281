#include "clients/cli/command.h"

#include <charconv>
#include <filesystem>
#include <nlohmann/json.hpp>

#include "clients/cli/client.h"
#include "clients/cli/command_line.h"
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

}  // namespace

Json Option::parameter(const std::vector<std::string>& values) const {
  const std::string& last = values.back();
  switch (takes) {
    case Takes::nothing: return true;
    case Takes::text: return last;
    case Takes::integer: return to_integer(*this, last);
    case Takes::path: return to_path(*this, last);
    case Takes::name_or_path: {
      Json targets = Json::array();
      for (const std::string& value : values) {
        const bool is_path = value.contains('/') || value.ends_with(".toml") || value.contains(".toml@");
        targets.push_back(is_path ? to_path(*this, value) : value);
      }
      return targets;
    }
    case Takes::texts:
    case Takes::list: return values;
    case Takes::paths:
    case Takes::named_paths: break;
  }
  Json paths = Json::array();
  for (const std::string& value : values) {
    // A path may hold "=" too.
    const bool has_name =
        takes == Takes::named_paths && value.contains('=') && !std::filesystem::exists(value);
    const std::size_t start = has_name ? value.find('=') + 1 : 0;
    paths.push_back(value.substr(0, start) + to_path(*this, value.substr(start)));
  }
  return paths;
}

std::array<Option, 2> Command::common_options() const {
  Option format{.name = "--format", .help = "How to print the result", .choices = {"text", "json"}};
  for (const auto& extra : extra_formats) format.choices.push_back(extra);
  return {format, {.name = "--color", .help = "When to use colour", .choices = {"auto", "always", "never"}}};
}

Exit Command::invoke(Invocation& call) const {
  if (run != nullptr) return run(call);
  if (ProgressBar& progress = call.client.progress(); progress.is_enabled()) {
    progress.begin_step(shown_path(text_of(call.params, "path")));
  }
  const Json result = call.client.call(method, call.params);
  call.client.progress().hide();
  if (call.format == "json") {
    call.out.json(result);
  } else {
    show(result, call);
  }
  return has_findings != nullptr && has_findings(result) ? Exit::findings : Exit::ok;
}

Option model_option() {
  return {.name = "MODEL",
          .field = "path",
          .takes = Takes::path,
          .help = "The model's file, or a SavedModel's folder",
          .required = true};
}

Option input_shape_option() {
  return {.name = "--input-shape",
          .field = "inputShapes",
          .takes = Takes::texts,
          .help = "Give an input this shape, in numbers or symbols; repeatable",
          .value_name = "NAME=DIMS"};
}

Option dim_option() {
  return {.name = "--dim",
          .field = "dims",
          .takes = Takes::texts,
          .help = "The sizes that you need, as batch=1,sequence=1..512,height=64..1024:32; repeatable",
          .value_name = "SYMBOL=SIZES"};
}

Option target_option() {
  return {.name = "--target",
          .field = "target",
          .takes = Takes::name_or_path,
          .help = "A runtime, as onnxruntime@1.20 (see `graphlens targets`), or a target's file; repeatable",
          .value_name = "TARGET"};
}

}  // namespace graphlens::cli
