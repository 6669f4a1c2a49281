#include "clients/cli/view/site.h"

#include <algorithm>
#include <array>
#include <chrono>
#include <nlohmann/json.hpp>
#include <thread>

#include "clients/cli/client.h"
#include "clients/cli/terminal.h"
#include "os/process.h"
#include "protocol/message.h"

namespace graphlens::cli {
namespace {

constexpr auto relayed_methods =
    std::to_array<std::string_view>({"model/view", "model/viewNode", "model/viewSearch", "model/viewTensor",
                                     "model/sizes", "model/viewTargets"});
/// None of these names a file.
constexpr std::array page_params{"graph", "open",  "openDeeply", "reveal", "around", "radius", "name",
                                 "text",  "limit", "since",      "value",  "cost",   "dims"};
constexpr std::array model_params{"path", "inputShapes", "dims", "target"};
/// The page says whether to compare, and the command with what.
constexpr std::array comparison_params{"passes", "folder", "oldPath"};
constexpr std::array reference_params{"referencePath", "feed",     "seed", "timeout",
                                      "runtime",       "provider", "rtol", "atol"};

void copy_fields(const Json& from, std::span<const char* const> fields, Json& to) {
  for (const char* field : fields) {
    if (from.contains(field)) to[field] = from[field];
  }
}

/// A page may choose targets by name. Of files, it has only those that the command named.
Json checked_targets(const Json& asked, const Json& command) {
  const Json given = command.value("target", Json::array());
  for (const Json& target : asked) {
    const std::string name = target;
    const bool is_given = std::ranges::any_of(given, [&](const Json& each) { return each == target; });
    if (!is_given && (name.contains('/') || name.contains(".toml")))
      throw RpcError(ErrorCode::invalid_params, "the page cannot name a target's file");
  }
  return asked;
}

/// It takes as long wherever the texts differ.
bool starts_with_secret(std::string_view text, std::string_view secret) {
  if (text.size() < secret.size()) return false;
  unsigned difference = 0;
  for (std::size_t at = 0; at < secret.size(); ++at)
    difference |= static_cast<unsigned>(text[at] ^ secret[at]);
  return difference == 0;
}

}  // namespace

Site::Site(const Json& params, std::string page)
    : params_(&params), page_(std::move(page)), root_("/" + random_token() + "/") {}

// A web site can point its own name at 127.0.0.1, but cannot then hide that name. Any port will do, for SSH
// may forward another.
bool Site::admits(const HttpRequest& request) const {
  const std::string_view host = std::string_view(request.host).substr(0, request.host.rfind(':'));
  return (host == "127.0.0.1" || host == "localhost") &&
         (request.origin.empty() || request.origin == "http://" + request.host) &&
         starts_with_secret(request.target, root_);
}

HttpResponse Site::respond(const HttpRequest& request) {
  if (!admits(request)) {
    return {.status = "403 Forbidden", .body = "Open the address that `graphlens view` printed.\n"};
  }
  const std::string route = request.method + " " + request.target.substr(root_.size());
  if (route == "GET ") return {.type = "text/html", .body = page_};
  if (route == "POST request") return {.type = "application/json", .body = serialize(relay(request.body))};
  if (constexpr std::string_view saves = "GET saves/"; route.starts_with(saves)) {
    return {.body = std::to_string(await_save(route.substr(saves.size())))};
  }
  return {.status = "404 Not Found"};
}

Json Site::relay(const std::string& body) const try {
  check_json_limits(body);
  const Json message = parse_message(body);
  const std::string method = message.value("method", "");
  if (!std::ranges::contains(relayed_methods, method)) {
    throw RpcError(ErrorCode::method_not_found, "the page cannot call '" + method + "'");
  }
  const Json asked = message.value("params", Json::object());
  Json params;
  copy_fields(*params_, model_params, params);
  copy_fields(asked, page_params, params);
  if (asked.contains("target")) params["target"] = checked_targets(asked["target"], *params_);
  if (asked.contains("referencePath")) copy_fields(*params_, reference_params, params);
  if (asked.contains("passes") || asked.contains("oldPath")) copy_fields(*params_, comparison_params, params);
  if (asked.contains("previous")) params["previous"] = asked["previous"];

  std::string unseen;
  Terminal nowhere(unseen);
  return {{"result", Client(nowhere).call(method, params)}};
} catch (const RpcError& error) {
  return {{"error", error.to_json()}};
} catch (const std::exception& error) {
  return {{"error", RpcError(ErrorCode::request_failed, error.what()).to_json()}};
}

std::uint64_t Site::await_save(std::string_view seen) {
  std::unique_lock lock(mutex_);
  saved_.wait_for(lock, std::chrono::seconds(20), [&] { return std::to_string(saves_) != seen; });
  return saves_;
}

void Site::note_save() {
  const std::scoped_lock lock(mutex_);
  ++saves_;
  saved_.notify_all();
}

void Site::follow_saves(Client& client, std::uint64_t revision) {
  Json params{{"limit", 0}};
  copy_fields(*params_, model_params, params);
  while (true) {
    try {
      const Json now = client.call("model/subscribe", params);
      for (const char* other : {"oldPath", "referencePath"}) {
        if (params_->contains(other))
          client.call("model/subscribe", {{"path", (*params_)[other]}, {"limit", 0}});
      }
      if (std::exchange(revision, 0) != now.at("revision")) note_save();
      while (true) {
        client.next_notification();
        note_save();
      }
    } catch (const std::runtime_error&) {
      revision = 0;
      // The daemon has ended, or the file is gone for now. The page's own requests tell the user which.
      std::this_thread::sleep_for(std::chrono::milliseconds(500));
    }
  }
}

}  // namespace graphlens::cli
