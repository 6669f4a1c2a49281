#pragma once

#include <cstddef>
#include <deque>
#include <functional>
#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>

#include "protocol/error.h"
#include "protocol/json.h"

namespace graphlens {

class Subscription;
struct Services;
namespace lsp {
class Session;
}

/// The way to a client. Any thread may use it.
class Link {
 public:
  virtual ~Link() = default;
  virtual void send(std::string_view body) = 0;
  /// Whether the client is too far behind in reading to be given more.
  [[nodiscard]] virtual bool is_congested() const = 0;
  /// Has the link look at the peer's state again, and call `Peer::resume`.
  virtual void wake() = 0;
};

/// How the client's process compares with the daemon's.
struct ClientProcess {
  /// 0 if it is hidden from the daemon.
  int id = 0;
  bool sees_same_files = true;
  /// Whether the daemon has inherited a restriction that this client does not have.
  bool is_freer = false;
};

/// One client's side of JSON-RPC: its requests, queued and running, and its subscriptions. Thread-safe.
class Peer : public std::enable_shared_from_this<Peer> {
 public:
  Peer(Services& services, std::weak_ptr<Link> link, ClientProcess client)
      : services_(&services), link_(std::move(link)), client_(client) {}

  // For the link.
  void receive(std::string_view body);
  /// An error that belongs to no request.
  void send_error(const RpcError& error) const;
  /// Starts and sends what was held back while the link was congested.
  void resume();
  /// Cancels every request and subscription.
  void close();
  [[nodiscard]] bool is_idle() const;
  /// Whether so much is queued that no more should be read.
  [[nodiscard]] bool is_backlogged() const;

  // For methods.
  [[nodiscard]] ClientProcess client() const { return client_; }
  void cancel(const Json& id);
  /// From now on, only methods that run in order are served.
  void reject_as_other_build();
  /// While the link is congested, only the latest message on each topic is kept.
  void notify(const std::string& topic, std::string_view method, const Json& params);
  /// Keeps it until `unsubscribe` or `close`, in place of an earlier one for the path.
  void subscribe(const std::string& path, std::shared_ptr<Subscription> subscription);
  bool unsubscribe(const std::string& path);
  /// A request to the client. `on_success` must not block.
  void ask(std::string_view method, const Json& params, std::function<void()> on_success = {});
  /// Null before `initialize`. It is kept until `close`.
  [[nodiscard]] std::shared_ptr<lsp::Session> session() const;
  void set_session(std::shared_ptr<lsp::Session> session);

 private:
  struct Batch;
  struct Call;
  using CallPtr = std::shared_ptr<Call>;

  void accept(Json message, std::size_t bytes, const std::shared_ptr<Batch>& batch);
  bool accept_answer(const Json& message);
  void enqueue(const CallPtr& call);
  void run(Call& call);
  void answer(const Call& call, const std::string& response);
  void finish(const CallPtr& call);
  void send(std::string_view body) const;
  [[nodiscard]] bool can_send() const;

  Services* services_;
  std::weak_ptr<Link> link_;
  ClientProcess client_;

  mutable std::mutex mutex_;
  std::deque<CallPtr> queued_;
  std::list<CallPtr> running_;
  std::size_t pending_bytes_ = 0;
  std::map<std::string, std::string> held_notifications_;
  std::map<std::string, std::shared_ptr<Subscription>> subscriptions_;
  std::shared_ptr<lsp::Session> session_;
  /// By the id that the answer will have.
  std::map<std::string, std::function<void()>> questions_;
  std::size_t questions_asked_ = 0;
  bool expects_other_build_ = false;
  bool is_closed_ = false;
};

}  // namespace graphlens
