#include "daemon/options.h"

#include <fmt/format.h>

#include <charconv>
#include <stdexcept>

#include "os/process.h"
#include "protocol/endpoint.h"

namespace graphlens {
namespace {

double number_in(const char* variable, double fallback) {
  constexpr double largest = 1e9;
  const std::string_view text = environment(variable);
  if (text.empty()) return fallback;
  double number = 0;
  const char* const last = std::to_address(text.end());
  const bool is_number = std::from_chars(std::to_address(text.begin()), last, number).ptr == last;
  if (is_number && number > 0 && number <= largest) return number;
  throw std::runtime_error(
      fmt::format("{} must be a number above 0 and up to {}, not '{}'", variable, largest, text));
}

}  // namespace

DaemonOptions DaemonOptions::from_environment(const std::string& inherited_socket) {
  const bool is_by_hand = inherited_socket.empty();
  return {.socket = is_by_hand ? socket_path() : inherited_socket,
          .inherited_allowances = is_by_hand ? std::vector<long>() : allowances_of(own_process()),
          .memory_budget = static_cast<std::size_t>(number_in("GRAPHLENS_MEMORY_MB", 2000) * 1e6),
          .idle_time = std::chrono::milliseconds(
              static_cast<std::int64_t>(number_in("GRAPHLENS_IDLE_SECONDS", 1800) * 1000)),
          .polls_files = environment("GRAPHLENS_POLL") == "1"};
}

}  // namespace graphlens
