#include "daemon/rpc/peer.h"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "core/ir/byte_source.h"
#include "daemon/rpc/failure.h"
#include "daemon/rpc/progress.h"
#include "daemon/rpc/request.h"
#include "daemon/services.h"
#include "protocol/limits.h"
#include "protocol/message.h"

namespace graphlens {

/// Guarded by the peer's mutex.
struct Peer::Batch {
  std::size_t unanswered = 0;
  std::string responses;
};

struct Peer::Call {
  Json id;
  Json params = Json::object();
  bool wants_answer = true;
  const Method* method = nullptr;
  std::size_t bytes = 0;
  std::shared_ptr<Batch> batch;
  std::stop_source stop;
};

namespace {

[[noreturn]] void throw_invalid(const std::string& problem) {
  throw RpcError(ErrorCode::invalid_request, problem);
}

RpcError past_limit(std::size_t limit, std::string_view what) {
  return {ErrorCode::limit_exceeded, fmt::format("past the limit of {} {}", limit, what)};
}

/// Null if there is none.
Json id_of(const Json& message) {
  if (!message.is_object()) throw_invalid("a request must be an object");
  Json id = message.value("id", Json());
  if (!id.is_null() && !id.is_number() && !id.is_string()) throw_invalid("'id' must be a number or a string");
  return id;
}

std::string method_name_of(const Json& message) {
  if (message.value("jsonrpc", Json()) != "2.0") throw_invalid(R"('jsonrpc' must be "2.0")");
  const auto name = message.find("method");
  if (name == message.end() || !name->is_string()) throw_invalid("'method' must be a string");
  return name->get<std::string>();
}

const Method& find_method(const Methods& methods, std::string_view name) {
  const auto found = std::ranges::find(methods, name, &Method::name);
  if (found != methods.end()) return *found;
  throw RpcError(ErrorCode::method_not_found, fmt::format("there is no method '{:.200}'", name));
}

Json take_params(Json& message) {
  Json params = std::move(message["params"]);
  if (params.is_object()) return params;
  if (params.empty()) return Json::object();
  throw RpcError(ErrorCode::invalid_params, "'params' must be an object");
}

/// A file may be saved between the reading of its graph and of its weights.
Json handle(const Method& method, const std::function<Request()>& make_request) {
  constexpr int most_attempts = 3;
  for (int attempt = 1;; ++attempt) {
    try {
      Request request = make_request();
      request.task().throw_if_cancelled();
      return method.handle(request);
    } catch (const FileChanged&) {
      if (attempt == most_attempts) throw;
    }
  }
}

}  // namespace

void Peer::receive(std::string_view body) {
  Json message;
  try {
    check_json_limits(body);
    message = parse_message(body);
    if (message.is_array() && message.empty()) throw_invalid("a batch must not be empty");
    if (message.is_array() && message.size() > limits::queued_requests) {
      throw past_limit(limits::queued_requests, "requests in a batch");
    }
  } catch (const RpcError& error) {
    send_error(error);
    return;
  }

  if (message.is_array()) {
    const auto batch = std::make_shared<Batch>(message.size());
    for (Json& item : message) accept(std::move(item), body.size() / message.size(), batch);
  } else if (!accept_answer(message)) {
    accept(std::move(message), body.size(), nullptr);
  }
  resume();
}

void Peer::accept(Json message, std::size_t bytes, const std::shared_ptr<Batch>& batch) {
  const auto call = std::make_shared<Call>(Call{.bytes = bytes, .batch = batch});
  try {
    call->id = id_of(message);
    const std::string name = method_name_of(message);
    call->wants_answer = message.contains("id");
    call->method = &find_method(services_->methods, name);
    if (!client_.sees_same_files && !name.starts_with("daemon/")) {
      throw RpcError(
          ErrorCode::other_files,
          fmt::format("the daemon at {} runs in another mount namespace or container, where a path may "
                      "lead to another file; unset GRAPHLENS_SOCKET, or name another socket in it",
                      services_->options.socket));
    }
    call->params = take_params(message);
    if (call->method->runs == Runs::on_a_worker) {
      enqueue(call);
      return;
    }
  } catch (const RpcError& error) {
    answer(*call, error_message(call->id, error));
    return;
  }
  run(*call);
}

bool Peer::accept_answer(const Json& message) {
  const auto id = message.find("id");
  if (id == message.end() || !id->is_string() || message.contains("method")) return false;
  std::unique_lock lock(mutex_);
  const auto question = questions_.extract(id->get<std::string>());
  lock.unlock();
  if (question && question.mapped() && !message.contains("error")) question.mapped()();
  return !question.empty();
}

void Peer::enqueue(const CallPtr& call) {
  const std::scoped_lock lock(mutex_);
  if (expects_other_build_)
    throw RpcError(ErrorCode::other_build,
                   "the daemon is of another build, or more restricted than this client");
  if (queued_.size() == limits::queued_requests) throw past_limit(limits::queued_requests, "queued requests");
  pending_bytes_ += call->bytes;
  queued_.push_back(call);
}

void Peer::resume() {
  const std::scoped_lock lock(mutex_);
  while (!held_notifications_.empty() && can_send()) {
    send(held_notifications_.extract(held_notifications_.begin()).mapped());
  }
  while (!queued_.empty() && running_.size() < limits::running_requests && can_send()) {
    running_.push_back(std::move(queued_.front()));
    queued_.pop_front();
    services_->workers.post([self = shared_from_this(), call = running_.back()] {
      self->run(*call);
      self->finish(call);
    });
  }
}

void Peer::run(Call& call) {
  const auto respond = [&] {
    Progress progress(link_, call.method->name, call.params);
    const Task task{.stop = call.stop.get_token(), .progress = progress.reporter()};
    return result_message(call.id, handle(*call.method, [&] {
                            return Request(*services_, shared_from_this(), call.params, task);
                          }));
  };
  // Sending is tried too, since there may be no memory for a large answer.
  try {
    answer(call, respond());
  } catch (...) {
    answer(call, error_message(call.id, error_for(std::current_exception(), call.method->name)));
  }
}

void Peer::answer(const Call& call, const std::string& response) {
  if (!call.batch) {
    if (call.wants_answer) send(response);
    return;
  }

  const std::scoped_lock lock(mutex_);
  std::string& responses = call.batch->responses;
  if (call.wants_answer) {
    responses += responses.empty() ? '[' : ',';
    responses +=
        responses.size() < limits::message_bytes
            ? response
            : error_message(call.id, past_limit(limits::message_bytes, "bytes of answers to a batch"));
  }
  if (--call.batch->unanswered == 0 && !responses.empty()) send(std::exchange(responses, {}) + ']');
}

void Peer::finish(const CallPtr& call) {
  {
    const std::scoped_lock lock(mutex_);
    running_.remove(call);
    pending_bytes_ -= call->bytes;
  }
  if (const auto link = link_.lock()) link->wake();
}

void Peer::cancel(const Json& id) {
  const auto is_meant = [&](const CallPtr& call) { return call->wants_answer && call->id == id; };
  CallPtr dropped;
  {
    const std::scoped_lock lock(mutex_);
    if (const auto call = std::ranges::find_if(running_, is_meant); call != running_.end()) {
      (*call)->stop.request_stop();
    } else if (const auto waiting = std::ranges::find_if(queued_, is_meant); waiting != queued_.end()) {
      dropped = *waiting;
      pending_bytes_ -= dropped->bytes;
      queued_.erase(waiting);
    }
  }
  if (dropped) answer(*dropped, error_message(id, error_for(std::make_exception_ptr(Cancelled()), {})));
}

void Peer::close() {
  const std::scoped_lock lock(mutex_);
  is_closed_ = true;
  queued_.clear();
  subscriptions_.clear();
  // Freeing its models takes a while.
  if (session_) services_->workers.post([unused = std::move(session_)] {});
  for (const CallPtr& call : running_) call->stop.request_stop();
}

bool Peer::is_idle() const {
  const std::scoped_lock lock(mutex_);
  return queued_.empty() && running_.empty();
}

bool Peer::is_backlogged() const {
  const std::scoped_lock lock(mutex_);
  return pending_bytes_ > limits::queued_bytes;
}

void Peer::reject_as_other_build() {
  const std::scoped_lock lock(mutex_);
  expects_other_build_ = true;
}

void Peer::notify(const std::string& topic, std::string_view method, const Json& params) {
  std::string message = notification_message(method, params);
  {
    const std::scoped_lock lock(mutex_);
    held_notifications_[topic] = std::move(message);
  }
  resume();
}

void Peer::subscribe(const std::string& path, std::shared_ptr<Subscription> subscription) {
  const std::scoped_lock lock(mutex_);
  if (subscriptions_.size() == limits::subscriptions && !subscriptions_.contains(path)) {
    throw past_limit(limits::subscriptions, "subscriptions");
  }
  if (!is_closed_) subscriptions_[path] = std::move(subscription);
}

bool Peer::unsubscribe(const std::string& path) {
  const std::scoped_lock lock(mutex_);
  return subscriptions_.erase(path) != 0;
}

void Peer::ask(std::string_view method, const Json& params, std::function<void()> on_success) {
  const std::scoped_lock lock(mutex_);
  if (questions_.size() == limits::queued_requests) return;
  const std::string id = fmt::format("graphlens-{}", ++questions_asked_);
  questions_[id] = std::move(on_success);
  send(request_message(id, method, params));
}

std::shared_ptr<lsp::Session> Peer::session() const {
  const std::scoped_lock lock(mutex_);
  return session_;
}

void Peer::set_session(std::shared_ptr<lsp::Session> session) {
  const std::scoped_lock lock(mutex_);
  session_ = std::move(session);
}

void Peer::send_error(const RpcError& error) const { send(error_message(nullptr, error)); }

void Peer::send(std::string_view body) const {
  if (const auto link = link_.lock()) link->send(body);
}

bool Peer::can_send() const {
  const auto link = link_.lock();
  return link && !link->is_congested();
}

}  // namespace graphlens
