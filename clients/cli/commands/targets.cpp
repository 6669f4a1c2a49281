#include "clients/cli/report/targets.h"

#include <filesystem>
#include <nlohmann/json.hpp>

#include "clients/cli/client.h"
#include "clients/cli/commands/commands.h"

namespace graphlens::cli {
namespace {

Exit run_targets(Invocation& call) {
  Json params = call.params;
  params["folder"] = std::filesystem::current_path();
  const Json result = call.client.call("target/list", params);
  if (call.format == "json") {
    call.out.json(result);
  } else {
    show_targets(call.out, result);
  }
  return Exit::ok;
}

}  // namespace

Commands target_commands() {
  return {{.name = "targets",
           .summary = "List the targets, their versions, and what each was tested against",
           .examples = {"graphlens targets", "graphlens targets tensorrt@10"},
           .options = {{.name = "TARGET",
                        .field = "target",
                        .takes = Takes::name_or_path,
                        .help = "Only these targets, with their rules"}},
           .run = run_targets}};
}

}  // namespace graphlens::cli
