#include "clients/cli/client.h"

#include <nlohmann/json.hpp>
#include <utility>

#include "clients/cli/connection.h"
#include "clients/cli/launcher.h"
#include "protocol/endpoint.h"
#include "protocol/message.h"
#include "protocol/version.h"

namespace graphlens::cli {

Client::Client(Terminal& err) : progress_(err) {}
Client::~Client() = default;

// A request carries all that it needs, so it is simply repeated when the daemon goes away under it.
Json Client::call(std::string_view method, const Json& params) {
  // The third daemon refuses a model that has ended two. Each may cost a further attempt, since a process
  // that is ending closes its connections before it stops listening.
  constexpr int most_attempts = 5;
  for (int attempt = 1;; ++attempt) {
    if (!connection_) connect();
    try {
      return exchange(method, params);
    } catch (const RpcError& error) {
      if (error.code() != ErrorCode::other_build || attempt == most_attempts) throw;
      stop_daemon();
    } catch (const ConnectionLost&) {
      connection_.reset();
      if (attempt < most_attempts) continue;
      const std::string subject = params.contains("path") ? " for " + params.value("path", "") : "";
      throw ConnectionLost("the daemon ended before it answered " + std::string(method) + subject + "; see " +
                           log_path(socket_path()));
    }
  }
}

bool Client::attach() {
  Descriptor socket = connect_to(socket_path());
  connection_ = socket ? std::make_unique<Connection>(std::move(socket)) : nullptr;
  return connection_ != nullptr;
}

void Client::stop_daemon() {
  connection_->send(frame(request_message(++last_id_, "daemon/stop", Json::object())));
  connection_->wait_for_end();
  connection_.reset();
}

Json Client::next_notification() {
  if (notifications_.empty()) return parse_message(connection_->receive());
  Json notification = parse_message(notifications_.front());
  notifications_.pop_front();
  return notification;
}

void Client::connect() {
  connection_ = std::make_unique<Connection>(connect_or_launch(socket_path()));
  // Nothing comes back if the builds agree, so the handshake costs no round trip.
  if (const std::string build = build_id_of(daemon_executable()); !build.empty()) {
    greeting_ = frame(notification_message("daemon/expect", {{"build", build}}));
  }
}

Json Client::exchange(std::string_view method, Json params) {
  const std::int64_t id = ++last_id_;
  if (progress_.is_enabled()) params["workDoneToken"] = id;
  connection_->send(std::exchange(greeting_, {}) + frame(request_message(id, method, params)));
  while (true) {
    std::string body = connection_->receive();
    Json message = parse_message(body);
    if (message.contains("error")) throw RpcError::from_json(message["error"]);
    if (message.contains("result")) return std::move(message["result"]);
    if (message["method"] != "$/progress") {
      notifications_.push_back(std::move(body));
    } else if (const Json& value = message["params"]["value"]; value.contains("percentage")) {
      progress_.update(value["percentage"].get<double>() / 100);
    }
  }
}

}  // namespace graphlens::cli
