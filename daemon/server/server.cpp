#include "daemon/server/server.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <asio/io_context.hpp>
#include <asio/local/stream_protocol.hpp>
#include <asio/post.hpp>
#include <asio/signal_set.hpp>
#include <asio/steady_timer.hpp>
#include <cstdlib>
#include <set>

#include "daemon/log.h"
#include "daemon/rpc/failure.h"
#include "daemon/rpc/peer.h"
#include "daemon/server/outbox.h"
#include "daemon/services.h"
#include "os/file.h"
#include "os/process.h"
#include "os/socket.h"
#include "protocol/endpoint.h"
#include "protocol/framing.h"
#include "protocol/limits.h"

namespace graphlens {
namespace {

using Protocol = asio::local::stream_protocol;

/// One client's socket. Only what it has from `Link` is called on other threads.
class Connection final : public Link, public std::enable_shared_from_this<Connection> {
 public:
  using OnClose = std::function<void(const std::shared_ptr<Connection>&)>;

  Connection(asio::io_context& io, Protocol::socket socket, OnClose on_close)
      : io_(&io),
        socket_(std::move(socket)),
        outbox_(socket_.native_handle()),
        on_close_(std::move(on_close)) {}

  void start(Services& services, ClientProcess client) {
    peer_ = std::make_shared<Peer>(services, weak_from_this(), client);
    advance();
  }

  /// Says why, and hangs up once that is sent.
  void refuse(const RpcError& reason) {
    peer_->send_error(reason);
    has_input_ended_ = true;
    wake();
  }

  void abandon_requests() {
    if (peer_) peer_->close();
  }

  void send(std::string_view body) override {
    if (!outbox_.send(frame(body))) wake();
  }
  [[nodiscard]] bool is_congested() const override { return outbox_.size() > limits::unsent_bytes; }
  void wake() override {
    asio::post(*io_, [self = shared_from_this()] { self->advance(); });
  }

 private:
  /// Does whatever has become possible.
  void advance() {
    if (!socket_.is_open()) return;
    outbox_.flush();
    peer_->resume();
    const bool wants_input = deliver_messages();
    if (outbox_.is_broken() || (has_input_ended_ && peer_->is_idle() && outbox_.size() == 0)) {
      close();
      return;
    }
    if (outbox_.size() > 0) await_room();
    if (wants_input) await_input();
  }

  bool deliver_messages() {
    try {
      frames_.feed({chunk_.data(), std::exchange(received_, 0)});
      while (!has_input_ended_ && !is_congested() && !peer_->is_backlogged()) {
        const auto body = frames_.next();
        if (!body) return true;
        peer_->receive(*body);
      }
    } catch (const std::exception&) {
      refuse(error_for(std::current_exception(), "reading a request"));
    }
    return false;
  }

  void await_input() {
    if (std::exchange(awaits_input_, true)) return;
    socket_.async_read_some(asio::buffer(chunk_),
                            [self = shared_from_this()](std::error_code error, std::size_t size) {
                              self->awaits_input_ = false;
                              self->received_ = size;
                              if (error) self->end_input();
                              self->advance();
                            });
  }

  void await_room() {
    if (std::exchange(awaits_room_, true)) return;
    socket_.async_wait(Protocol::socket::wait_write, [self = shared_from_this()](std::error_code) {
      self->awaits_room_ = false;
      self->advance();
    });
  }

  /// A client that has only shut its sending side, as netcat does, still gets its answers.
  void end_input() {
    has_input_ended_ = true;
    if (has_hung_up(socket_.native_handle())) close();
  }

  void close() {
    outbox_.close();
    std::error_code ignored;
    std::ignore = socket_.close(ignored);
    peer_->close();
    on_close_(shared_from_this());
  }

  asio::io_context* io_;
  Protocol::socket socket_;
  Outbox outbox_;
  OnClose on_close_;
  std::shared_ptr<Peer> peer_;
  FrameReader frames_{limits::message_bytes};
  std::array<char, 16UZ << 10U> chunk_{};
  std::size_t received_ = 0;
  bool awaits_input_ = false;
  bool awaits_room_ = false;
  bool has_input_ended_ = false;
};

class Server {
 public:
  Server(Descriptor listener, Services& services)
      : services_(&services),
        socket_inode_(inode_of(services.options.socket)),
        acceptor_(io_, Protocol(), listener.release()) {
    // Clients now see this process at the other end, and not the one that handed it the socket.
    acceptor_.listen();
  }

  void run() {
    services_->stop = [this] { stop("a client asked for it"); };
    signals_.async_wait([this](std::error_code, int signal) { stop(fmt::format("signal {}", signal)); });
    accept();
    await_idleness();
    while (!io_.stopped()) {
      try {
        io_.run();
      } catch (const std::bad_alloc&) {
        log_error("out of memory while serving the connections");
      }
    }
    for (const auto& connection : connections_) connection->abandon_requests();
  }

 private:
  void accept() {
    acceptor_.async_accept([this](std::error_code error, Protocol::socket socket) {
      if (error) {
        log_error("cannot accept a client: " + error.message());
        retry_timer_.expires_after(std::chrono::milliseconds(200));
        retry_timer_.async_wait([this](std::error_code) { accept(); });
        return;
      }
      accept();
      if (const auto process = peer_process(socket.native_handle())) admit(std::move(socket), *process);
    });
  }

  [[nodiscard]] ClientProcess describe(int process) const {
    const std::vector<long>& own = services_->options.inherited_allowances;
    return {.id = process,
            .sees_same_files = file_system_view(process) == file_system_view(own_process()),
            .is_freer = !own.empty() && !std::ranges::equal(allowances_of(process), own, std::less_equal())};
  }

  void admit(Protocol::socket socket, int process) {
    const auto connection = std::make_shared<Connection>(io_, std::move(socket), [this](const auto& closed) {
      connections_.erase(closed);
      last_activity_ = std::chrono::steady_clock::now();
      if (connections_.empty() && inode_of(services_->options.socket) != socket_inode_)
        stop("its socket is gone, and so is its last client");
    });
    connections_.insert(connection);
    connection->start(*services_, describe(process));
    if (connections_.size() > limits::connections) {
      connection->refuse(
          RpcError(ErrorCode::limit_exceeded,
                   fmt::format("the daemon is at its limit of {} connections", limits::connections)));
    }
  }

  void await_idleness() {
    const auto now = std::chrono::steady_clock::now();
    const auto deadline = (connections_.empty() ? last_activity_ : now) + services_->options.idle_time;
    idle_timer_.expires_at(deadline);
    if (deadline <= now) {
      stop("idle");
    } else {
      idle_timer_.async_wait([this](std::error_code) { await_idleness(); });
    }
  }

  void stop(std::string_view reason) {
    log_info(fmt::format("stopping: {}", reason));
    // While we still listen, so no newer daemon can have taken it for stale and put its own there.
    give_up_socket(services_->options.socket, socket_inode_);
    io_.stop();
  }

  Services* services_;
  std::optional<std::uint64_t> socket_inode_;
  asio::io_context io_{1};
  Protocol::acceptor acceptor_;
  asio::signal_set signals_{io_, SIGINT, SIGTERM, SIGHUP};
  asio::steady_timer idle_timer_{io_};
  asio::steady_timer retry_timer_{io_};
  std::set<std::shared_ptr<Connection>> connections_;
  std::chrono::steady_clock::time_point last_activity_ = std::chrono::steady_clock::now();
};

}  // namespace

void serve(Descriptor listener, Services& services) {
  Server server(std::move(listener), services);
  server.run();
  // A cancelled writer removes its unfinished output.
  services.workers.wind_down(std::chrono::seconds(5));
  std::_Exit(EXIT_SUCCESS);
}

}  // namespace graphlens
