#include "clients/cli/client.h"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <nlohmann/json.hpp>
#include <utility>

#include "os/file.h"
#include "os/process.h"
#include "protocol/endpoint.h"
#include "protocol/message.h"

namespace graphlens::cli {
namespace {

/// A new daemon is handed a socket that listens already, so nobody waits or polls for it to come up: requests
/// queue in the socket meanwhile.
Descriptor connect_or_launch(const std::string& socket) {
  while (true) {
    if (Descriptor connection = connect_to(socket)) return connection;
    const std::string executable = daemon_executable();
    if (!inode_of(executable)) throw_errno("cannot start " + executable);
    if (const Descriptor listener = listen_at(socket)) {
      Descriptor connection = connect_to(socket);
      start_detached({executable, inherit_socket_flag, socket}, log_path(socket), listener.get());
      return connection;
    }
  }
}

std::string request_text(std::string_view method, const Json& params) {
  return request_message(0, method, params);
}

}  // namespace

// A request carries all that it needs, so it is simply repeated when the daemon goes away under it.
Json Client::call(std::string_view method, const Json& params) {
  // The third daemon refuses a model that has ended two. Each may cost a further attempt, since a process
  // that is ending closes its connections before it stops listening.
  constexpr int most_losses = 5;
  // Each time, a client of another build may be quicker to start its own daemon.
  constexpr int most_mismatches = 100;
  for (int losses = 0, mismatches = 0;; connection_.reset()) {
    if (!connection_) connect();
    try {
      return exchange(method, params);
    } catch (const RpcError& error) {
      if (error.code() != ErrorCode::other_build || ++mismatches == most_mismatches) throw;
      // That daemon goes on serving the clients that it has.
      give_up_socket(socket_, socket_inode_);
    } catch (const ConnectionLost&) {
      if (++losses < most_losses) continue;
      const std::string subject = params.contains("path") ? " for " + params.value("path", "") : "";
      throw ConnectionLost(fmt::format("the daemon ended before it answered {}{}; see {}", method, subject,
                                       log_path(socket_)));
    }
  }
}

void Client::send_ahead(std::string_view method, const Json& params) {
  if (!connection_) connect();
  try {
    sent_ahead_.push_back({.id = send(method, params), .request = request_text(method, params)});
  } catch (const ConnectionLost&) {
    connection_.reset();
  }
}

bool Client::attach() {
  socket_ = socket_path();
  if (Descriptor socket = connect_to(socket_)) connection_.emplace(std::move(socket));
  return connection_.has_value();
}

void Client::stop_daemon() {
  // A daemon gives its requests five seconds to end.
  constexpr int patience = 7;
  const int process = peer_process(connection_->socket()).value_or(0);
  connection_->send(request_message(++last_id_, "daemon/stop", Json::object()));
  try {
    try {
      while (true) receive(patience);
    } catch (const DaemonFrozen&) {
      // Until a daemon has come up, its socket names the client that started it.
      if (process_status(process, "Name") != "graphlensd") throw;
      err_->line(fmt::format("killing the daemon (pid {})", process)).flush();
      kill_process(process);
      while (true) receive(patience);
    }
  } catch (const ConnectionLost&) {
    connection_.reset();
  }
}

Json Client::next_notification() {
  if (notifications_.empty()) return parse_message(receive());
  Json notification = parse_message(notifications_.front());
  notifications_.pop_front();
  return notification;
}

void Client::connect() {
  sent_ahead_.clear();
  socket_ = socket_path();
  socket_inode_ = inode_of(socket_);
  connection_.emplace(connect_or_launch(socket_));
  // Nothing comes back if the daemon suits us, so the handshake costs no round trip.
  const std::string build = build_id_of(daemon_executable());
  connection_->send(notification_message("daemon/expect", {{"build", build.empty() ? Json() : Json(build)}}));
}

std::int64_t Client::send(std::string_view method, Json params) {
  const std::int64_t id = ++last_id_;
  if (progress_.is_enabled()) params["workDoneToken"] = id;
  connection_->send(request_message(id, method, params));
  return id;
}

Json Client::exchange(std::string_view method, const Json& params) {
  SentAhead sent;
  if (!sent_ahead_.empty() && sent_ahead_.front().request == request_text(method, params)) {
    sent = std::move(sent_ahead_.front());
    sent_ahead_.pop_front();
  } else {
    sent.id = send(method, params);
  }
  while (true) {
    std::string body = sent.answer.empty() ? receive() : std::exchange(sent.answer, {});
    Json message = parse_message(body);
    // The answer to a request that was sent ahead, or that we gave up on.
    if (const Json& answered = message["id"]; answered.is_number() && answered != sent.id) {
      const auto ahead = std::ranges::find(sent_ahead_, answered.get<std::int64_t>(), &SentAhead::id);
      if (ahead != sent_ahead_.end()) ahead->answer = std::move(body);
      continue;
    }
    if (message.contains("error")) throw RpcError::from_json(message["error"]);
    if (message.contains("result")) return std::move(message["result"]);
    if (message["method"] != "$/progress") {
      notifications_.push_back(std::move(body));
    } else if (const Json& value = message["params"]["value"];
               value.contains("percentage") && message["params"]["token"] == sent.id) {
      progress_.update(value["percentage"].get<double>() / 100);
    }
  }
}

// The daemon answers a ping at once, however busy its workers are.
std::string Client::receive(int patience) {
  constexpr int ping_after = 2;
  constexpr int warn_after = 5;
  // Seconds are counted one at a time, so that time for which this process was suspended counts as one.
  for (int silence = 0;;) {
    if (auto body = connection_->next()) return std::move(*body);
    connection_->flush();
    const auto started = std::chrono::steady_clock::now();
    if (connection_->wait(1000).socket) {
      silence = 0;
    } else if (std::chrono::steady_clock::now() - started >= std::chrono::seconds(1)) {
      if (++silence == ping_after) connection_->ping();
      if (silence != warn_after && silence != patience) continue;
      const std::string problem =
          fmt::format("the daemon at {} has not answered for {} seconds", socket_, silence);
      if (silence == patience) throw DaemonFrozen(problem + "; 'graphlens daemon stop' ends it");
      progress_.hide();
      err_->write("warning", Style::warning).write(": ").line(problem + "; still waiting").flush();
    }
  }
}

}  // namespace graphlens::cli
