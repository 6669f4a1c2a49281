#include <fmt/format.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <nlohmann/json.hpp>

#include "clients/cli/client.h"
#include "clients/cli/commands/commands.h"
#include "clients/cli/connection.h"
#include "clients/cli/launcher.h"
#include "protocol/endpoint.h"
#include "protocol/limits.h"
#include "protocol/message.h"

namespace graphlens::cli {
namespace {

/// Passes an editor's messages to the daemon and back. It looks into them only for the end of the session.
class Relay {
 public:
  explicit Relay(Descriptor daemon) : daemon_(std::move(daemon)) {}

  Exit run() {
    while (true) {
      // The daemon stops reading while its answers wait, so this must never block in sending to it.
      const bool wants_input = !has_input_ended_ && to_daemon_.empty();
      std::array<pollfd, 2> ends{
          {{.fd = wants_input ? STDIN_FILENO : -1, .events = POLLIN},
           {.fd = daemon_.get(), .events = static_cast<short>(POLLIN | (to_daemon_.empty() ? 0 : POLLOUT))}}};
      if (::poll(ends.data(), ends.size(), -1) < 0 && errno != EINTR) throw_errno("cannot wait for messages");
      if (ends[0].revents != 0) read_editor();
      write_daemon();
      if ((ends[1].revents & ~POLLOUT) != 0 && !read_daemon()) break;
    }
    if (!has_input_ended_) throw ConnectionLost("the daemon has ended; see " + log_path(socket_path()));
    return was_shut_down_ ? Exit::ok : Exit::findings;
  }

 private:
  std::string_view read_some(int descriptor) {
    return {chunk_.data(),
            static_cast<std::size_t>(std::max(::read(descriptor, chunk_.data(), chunk_.size()), 0L))};
  }

  void read_editor() {
    const std::string_view bytes = read_some(STDIN_FILENO);
    has_input_ended_ = bytes.empty();
    from_editor_.feed(bytes);
    while (!has_input_ended_) {
      const auto body = from_editor_.next();
      if (!body) break;
      pass_on(*body);
    }
  }

  void pass_on(const std::string& body) {
    if (body.size() > limits::message_bytes) {
      refuse_as_too_large(body);
      return;
    }
    if (body.contains("\"exit\"") || body.contains("\"shutdown\"")) {
      const Json method = fields_of(body).value("method", Json());
      was_shut_down_ |= method == "shutdown";
      has_input_ended_ = method == "exit";
    }
    to_daemon_ += frame(body);
  }

  /// Those at the top that are not containers.
  static Json fields_of(const std::string& body) {
    const auto is_kept = [](int depth, Json::parse_event_t event, const Json&) {
      return depth == 0 ||
             (depth == 1 && (event == Json::parse_event_t::key || event == Json::parse_event_t::value));
    };
    Json fields = Json::parse(body, is_kept, /*allow_exceptions=*/false);
    return fields.is_object() ? fields : Json::object();
  }

  /// The daemon would hang up, and the editor would start over and send it again.
  static void refuse_as_too_large(const std::string& body) {
    const RpcError error(ErrorCode::limit_exceeded,
                         fmt::format("a document or request is past graphlens's limit of {} MiB; "
                                     "`graphlens check` reads larger files",
                                     limits::message_bytes >> 20U));
    const Json id = fields_of(body).value("id", Json());
    write_editor(id.is_null()
                     ? notification_message("window/showMessage", {{"type", 2}, {"message", error.what()}})
                     : error_message(id, error));
  }

  void write_daemon() {
    if (!to_daemon_.empty()) {
      const std::string_view rest = std::string_view(to_daemon_).substr(sent_);
      const ssize_t count = ::send(daemon_.get(), rest.data(), rest.size(), MSG_DONTWAIT | MSG_NOSIGNAL);
      sent_ += static_cast<std::size_t>(std::max(count, 0L));
      if (sent_ < to_daemon_.size()) return;
      to_daemon_.clear();
      sent_ = 0;
    }
    // The daemon answers what it has been asked, and then hangs up.
    if (has_input_ended_) ::shutdown(daemon_.get(), SHUT_WR);
  }

  bool read_daemon() {
    const std::string_view bytes = read_some(daemon_.get());
    from_daemon_.feed(bytes);
    while (const auto body = from_daemon_.next()) write_editor(*body);
    return !bytes.empty();
  }

  static void write_editor(std::string_view body) {
    const std::string framed = frame(body);
    for (std::string_view rest = framed; !rest.empty();) {
      const ssize_t count = ::write(STDOUT_FILENO, rest.data(), rest.size());
      if (count < 0) throw_errno("cannot write to the editor");
      rest.remove_prefix(static_cast<std::size_t>(count));
    }
  }

  Descriptor daemon_;
  std::array<char, 64UZ << 10U> chunk_{};
  FrameReader from_editor_;
  FrameReader from_daemon_;
  std::string to_daemon_;
  std::size_t sent_ = 0;
  bool has_input_ended_ = false;
  bool was_shut_down_ = false;
};

Exit run_lsp(Invocation& call) {
  // Like any request, this starts the daemon, or replaces one of another build.
  call.client.call("daemon/status", Json::object());
  return Relay(connect_or_launch(socket_path())).run();
}

}  // namespace

Commands lsp_commands() {
  return {{.name = "lsp",
           .summary = "Serve an editor: the Language Server Protocol on stdin and stdout",
           .examples = {"graphlens lsp"},
           .options = {{.name = "--stdio",
                        .field = "stdio",
                        .takes = Takes::nothing,
                        .help = "Has no effect; some editors always pass it"}},
           .run = run_lsp}};
}

}  // namespace graphlens::cli
