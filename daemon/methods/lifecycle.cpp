#include <nlohmann/json.hpp>

#include "daemon/memory.h"
#include "daemon/methods/methods.h"
#include "daemon/rpc/peer.h"
#include "daemon/rpc/request.h"
#include "daemon/services.h"
#include "daemon/workspace/document.h"
#include "os/process.h"
#include "protocol/endpoint.h"
#include "protocol/version.h"

namespace graphlens {
namespace {

Json status(Request& request) {
  const Services& services = request.services();
  Json result;
  result["pid"] = own_process();
  result["version"] = version();
  result["build"] = services.build;
  result["socket"] = services.options.socket;
  result["log"] = log_path(services.options.socket);

  Json& models = result["models"] = Json::array();
  std::size_t bytes = 0;
  for (const auto& document : services.workspace.documents()) {
    const RevisionPtr revision = document->last_read();
    if (!revision) continue;
    Json& model = models.emplace_back();
    model["path"] = document->path();
    model["revision"] = revision->number;
    model["bytes"] = document->bytes();
    model["subscribed"] = document->announcer().has_subscribers();
    bytes += document->bytes();
  }

  const MemoryUse use = memory_use();
  Json& memory = result["memory"];
  memory["resident"] = use.resident;
  memory["peak"] = use.peak;
  memory["models"] = bytes;
  memory["budget"] = services.options.memory_budget;
  memory["evictions"] = services.workspace.evictions();
  return result;
}

Json stop(Request& request) {
  request.services().stop();
  return {{"stopped", true}};
}

Json expect(Request& request) {
  const std::string& build = request.services().build;
  const bool matches =
      request.params().optional_text("build").value_or(build) == build && !request.peer()->client().is_freer;
  if (!matches) request.peer()->reject_as_other_build();
  return {{"matches", matches}};
}

Json ping(Request& /*request*/) { return nullptr; }

Json cancel(Request& request) {
  const Json* id = request.params().find("id");
  if (id == nullptr) Params::reject("id", "is required");
  request.peer()->cancel(*id);
  return nullptr;
}

}  // namespace

Methods lifecycle_methods() {
  return {{.name = "daemon/status", .handle = status},
          {.name = "daemon/stop", .handle = stop, .runs = Runs::in_order},
          {.name = "daemon/expect", .handle = expect, .runs = Runs::in_order},
          {.name = "daemon/ping", .handle = ping, .runs = Runs::in_order},
          {.name = "$/cancelRequest", .handle = cancel, .runs = Runs::in_order}};
}

}  // namespace graphlens
