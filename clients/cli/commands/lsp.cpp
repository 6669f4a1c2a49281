#include <fmt/format.h>

#include <array>
#include <nlohmann/json.hpp>

#include "clients/cli/client.h"
#include "clients/cli/commands/commands.h"
#include "protocol/endpoint.h"
#include "protocol/limits.h"
#include "protocol/message.h"

namespace graphlens::cli {
namespace {

/// Passes an editor's messages to the daemon and back. It looks into them only for the end of the session.
class Relay {
 public:
  explicit Relay(Connection& daemon) : daemon_(daemon) {}

  Exit run() {
    try {
      while (true) {
        daemon_.flush();
        // The daemon answers what it has been asked, and then hangs up.
        if (has_input_ended_ && !daemon_.has_unsent()) stop_sending(daemon_.socket());
        const bool wants_input = !has_input_ended_ && !daemon_.has_unsent();
        if (daemon_.wait(-1, wants_input ? standard_input : -1).other) read_editor();
        while (const auto body = daemon_.next()) write_editor(*body);
      }
    } catch (const ConnectionLost&) {
      if (!has_input_ended_) throw ConnectionLost("the daemon has ended; see " + log_path(socket_path()));
    }
    return was_shut_down_ ? Exit::ok : Exit::findings;
  }

 private:
  void read_editor() {
    const std::string_view bytes = read_some(standard_input, chunk_);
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
    daemon_.send(body);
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

  static void write_editor(std::string_view body) {
    if (!write_all(standard_output, frame(body))) throw_errno("cannot write to the editor");
  }

  Connection& daemon_;
  std::array<char, 64UZ << 10U> chunk_{};
  FrameReader from_editor_;
  bool has_input_ended_ = false;
  bool was_shut_down_ = false;
};

Exit run_lsp(Invocation& call) {
  // Like any request, this starts the daemon.
  call.client.call("daemon/status", Json::object());
  return Relay(call.client.connection()).run();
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
