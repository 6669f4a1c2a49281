#include <fmt/format.h>

#include <cstdlib>
#include <filesystem>
#include <span>

#include "daemon/crash_record.h"
#include "daemon/log.h"
#include "daemon/memory.h"
#include "daemon/methods/methods.h"
#include "daemon/server/server.h"
#include "daemon/services.h"
#include "os/process.h"
#include "protocol/endpoint.h"
#include "protocol/version.h"

namespace graphlens {
namespace {

constexpr int failure = 2;
constexpr std::string_view usage =
    "Holds models in memory and answers JSON-RPC on a Unix socket. 'graphlens' starts it when it needs it;\n"
    "started by hand, it stays in the foreground.\n\n"
    "Usage: graphlensd [--help | --version]\n\n"
    "Environment:\n"
    "  GRAPHLENS_SOCKET        the socket's path\n"
    "  GRAPHLENS_MEMORY_MB     the budget for loaded models (2000)\n"
    "  GRAPHLENS_IDLE_SECONDS  how long to live on without a client (1800)\n"
    "  GRAPHLENS_POLL          1 to poll files, and not rely on inotify\n";

[[noreturn]] void run(const std::string& inherited_socket) {
  handle_signals(note_fault);
  tune_allocator();

  Services services{.options = DaemonOptions::from_environment(inherited_socket),
                    .build = build_id_of("/proc/self/exe"),
                    .methods = all_methods()};

  const std::string& socket = services.options.socket;
  Descriptor listener = inherited_socket.empty() ? listen_at(socket) : Descriptor(handed_descriptor);
  if (!listener) throw std::runtime_error("a daemon listens at " + socket + " already");
  std::filesystem::current_path("/");
  open_log(log_path(socket));
  log_info(fmt::format("graphlensd {} (build {}) listens at {}", version(), services.build, socket));
  open_crash_record(crash_record_path(socket), services.build);
  serve(std::move(listener), services);
}

int run_command(std::span<char*> arguments) {
  if (arguments.empty()) run({});
  if (arguments.size() == 2 && std::string_view(arguments[0]) == inherit_socket_flag) run(arguments[1]);
  const std::string_view flag = arguments.size() == 1 ? arguments.front() : "";
  if (flag == "--version") {
    fmt::print("graphlensd {}\n", version());
    return EXIT_SUCCESS;
  }
  fmt::print(flag == "--help" ? stdout : stderr, "{}", usage);
  return flag == "--help" ? EXIT_SUCCESS : failure;
}

}  // namespace
}  // namespace graphlens

int main(int argc, char** argv) {
  try {
    return graphlens::run_command({argv + 1, argv + argc});
  } catch (const std::exception& error) {
    std::ignore = std::fprintf(stderr, "graphlensd: %s\n", error.what());
    return graphlens::failure;
  }
}
