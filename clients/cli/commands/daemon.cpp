#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include <stdexcept>

#include "clients/cli/client.h"
#include "clients/cli/commands/commands.h"
#include "clients/cli/terminal.h"
#include "clients/cli/wording.h"
#include "protocol/endpoint.h"

namespace graphlens::cli {
namespace {

void show_status(Terminal& out, const Json& status) {
  const auto row = [&](std::string_view label, std::string_view text) {
    constexpr std::size_t label_width = 9;
    out.padded(label, label_width, Style::bold).line(text);
  };
  const Json& memory = status.at("memory");
  const auto size = [&](const char* field) { return size_text(memory.value(field, 0UZ)); };
  row("pid", std::to_string(status.value("pid", 0)));
  row("version", fmt::format("{} (build {:.12})", text_of(status, "version"), text_of(status, "build")));
  row("socket", text_of(status, "socket"));
  row("log", text_of(status, "log"));
  row("memory", fmt::format("{} resident, {} at most so far", size("resident"), size("peak")));
  row("budget", fmt::format("{} of {} in use, {} evicted", size("models"), size("budget"),
                            counted(memory.value("evictions", 0UZ), "model")));
  row("models", grouped(status.at("models").size()));
  for (const Json& model : status.at("models")) {
    out.write(fmt::format("  {:>9}  ", size_text(model.value("bytes", 0UZ)))).write(text_of(model, "path"));
    out.line(fmt::format("  revision {}", model.value("revision", 0UZ)), Style::dim);
  }
}

void stop(Invocation& call) {
  const bool was_running = call.client.attach();
  if (was_running) call.client.stop_daemon();
  if (call.format == "json") {
    call.out.json({{"stopped", was_running}});
  } else {
    call.out.line(was_running ? "the daemon has stopped" : "no daemon is running");
  }
}

Exit run_daemon(Invocation& call) {
  const std::string_view action = text_of(call.params, "action");
  if (action == "stop") {
    stop(call);
    return Exit::ok;
  }
  if (action == "status" && !call.client.attach()) {
    throw std::runtime_error("no daemon is running at " + socket_path());
  }
  const Json status = call.client.call("daemon/status", Json::object());
  if (call.format == "json") {
    call.out.json(status);
  } else {
    show_status(call.out, status);
  }
  return Exit::ok;
}

}  // namespace

Commands daemon_commands() {
  return {{.name = "daemon",
           .summary = "Start or stop the daemon, or show what it holds",
           .examples = {"graphlens daemon status", "GRAPHLENS_MEMORY_MB=500 graphlens daemon start"},
           .options = {{.name = "ACTION",
                        .field = "action",
                        .help = "Other commands start the daemon when they need it",
                        .required = true,
                        .choices = {"start", "stop", "status"}}},
           .run = run_daemon}};
}

}  // namespace graphlens::cli
