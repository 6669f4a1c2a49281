#include "clients/cli/report/diff.h"

#include <fmt/format.h>

#include <filesystem>
#include <nlohmann/json.hpp>

#include "clients/cli/client.h"
#include "clients/cli/commands/commands.h"
#include "clients/cli/report/history.h"
#include "clients/cli/wording.h"
#include "protocol/error.h"

namespace graphlens::cli {
namespace {

void show_uncompared(Terminal& out, const Json& result, bool has_two_models) {
  if (result.at("weightsCompared")) return;
  const Json& uncompared = result.at("uncompared");
  std::string_view why = text_of(uncompared, "problem");
  if (why.empty()) why = has_two_models ? "--weights compares them" : "that takes two models and --weights";
  out.line(fmt::format("the values of {} ({}) were not compared: {}",
                       counted(uncompared.at("weights"), "weight"), size_text(uncompared.at("bytes")), why),
           Style::warning);
}

void show(Terminal& out, const Json& result, std::string_view old_label, std::string_view new_label,
          bool has_two_models) {
  if (!text_of(result, "text").empty()) {
    out.line(fmt::format("--- {}", old_label), Style::bold)
        .line(fmt::format("+++ {}", new_label), Style::bold);
  }
  show_diff(out, result);
  show_uncompared(out, result, has_two_models);
}

Exit run_diff(Invocation& call) {
  Json params = call.params;
  params["brief"] = call.format != "json";
  const std::string path = shown_path(text_of(call.params, "path"));
  const Json result = call.client.call("model/diff", params);
  call.client.progress().hide();
  if (call.format == "json") {
    call.out.json(result);
  } else if (result.contains("stages")) {
    show_history(call.out, result);
  } else if (call.params.contains("newPath")) {
    show(call.out, result, path, shown_path(text_of(call.params, "newPath")), true);
  } else {
    show(call.out, result, path + " (previous save)", path, false);
  }
  if (result.at("different")) return Exit::findings;
  // Success would say that the weights are equal.
  return text_of(result.at("uncompared"), "problem").empty() ? Exit::ok : Exit::failure;
}

/// What git passes to an external diff command.
enum GitArgument : std::uint8_t { git_path = 0, git_old_file = 1, git_new_file = 4, git_new_path = 7 };

void show_for_git(Invocation& call, const std::vector<std::string>& arguments) {
  const std::string& path = arguments[git_path];
  const std::string& new_path = arguments.size() > git_new_path ? arguments[git_new_path] : path;
  if (call.format != "json")
    call.out.line(fmt::format("diff --graphlens a/{} b/{}", path, new_path), Style::bold);
  if (arguments[git_old_file] == "/dev/null" || arguments[git_new_file] == "/dev/null") {
    if (call.format != "json")
      call.out.line(arguments[git_old_file] == "/dev/null" ? "new model" : "deleted model");
    return;
  }
  const Json result = call.client.call(
      "model/diff", {{"path", std::filesystem::absolute(arguments[git_old_file]).string()},
                     {"newPath", std::filesystem::absolute(arguments[git_new_file]).string()},
                     {"weights", true}});
  if (call.format == "json") {
    call.out.json(result);
  } else {
    show(call.out, result, "a/" + path, "b/" + new_path, true);
  }
}

/// Git gives up on all further files at any exit code but 0.
Exit run_for_git(Invocation& call) {
  const std::vector<std::string> arguments = call.params.at("arguments");
  if (arguments.size() == 1) {
    call.err.line(fmt::format("{} is unmerged", arguments[git_path]));
    return Exit::ok;
  }
  if (arguments.size() < git_new_path) {
    throw RpcError(ErrorCode::invalid_params,
                   "git-diff takes the arguments that git gives it; see 'graphlens diff'");
  }
  try {
    show_for_git(call, arguments);
  } catch (const RpcError& error) {
    if (error.code() != ErrorCode::unreadable_model) throw;
    call.out.flush();
    call.err.line(error.what(), Style::warning);
  }
  return Exit::ok;
}

}  // namespace

Commands diff_commands() {
  return {
      {.name = "diff",
       .summary = "Show what differs between two models, or what a save or a compiler's stages changed",
       .examples = {"graphlens diff old.onnx new.onnx", "graphlens diff old.onnx new.onnx --weights",
                    "graphlens diff net.onnx", "graphlens diff dumps/ --node conv1/BiasAdd"},
       .options = {{.name = "OLD",
                    .field = "path",
                    .takes = Takes::path,
                    .help = "The old model; if it is the only one, it is compared with its previous save. Or "
                            "a folder of numbered dumps",
                    .required = true},
                   {.name = "NEW", .field = "newPath", .takes = Takes::path, .help = "The new model"},
                   {.name = "--weights",
                    .field = "weights",
                    .takes = Takes::nothing,
                    .help = "Read and compare large weights too"},
                   {.name = "--node",
                    .field = "node",
                    .help = "In a folder of dumps: say which stages add, change and remove this node",
                    .value_name = "NAME"},
                   {.name = "--kind",
                    .field = "kind",
                    .help = "In a folder of dumps: read these (ge_proto, ge_onnx), not the commonest",
                    .value_name = "KIND"},
                   input_shape_option(),
                   dim_option()},
       .run = run_diff},
      {.name = "git-diff",
       .summary = "Be git's diff command for models",
       .examples = {"git config diff.graphlens.command 'graphlens git-diff --'"},
       .options = {{.name = "ARGUMENTS",
                    .field = "arguments",
                    .takes = Takes::texts,
                    .help = "What git passes to an external diff command",
                    .required = true}},
       .run = run_for_git},
  };
}

}  // namespace graphlens::cli
