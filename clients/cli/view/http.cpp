#include "clients/cli/view/http.h"

#include <fmt/format.h>
#include <strings.h>

#include <array>
#include <charconv>
#include <optional>
#include <ranges>
#include <semaphore>
#include <thread>

#include "os/socket.h"

namespace graphlens::cli {
namespace {

/// A browser sends every cookie of every program on this host.
constexpr std::size_t longest_head = 64UZ << 10U;
constexpr std::size_t longest_body = 1UZ << 20U;
constexpr std::ptrdiff_t most_connections = 64;
constexpr std::chrono::seconds socket_timeout(10);

bool receive_more(const Descriptor& socket, std::string& received) {
  std::array<char, 16384> buffer{};
  const std::string_view bytes = read_some(socket.get(), buffer);
  received += bytes;
  return !bytes.empty();
}

std::string_view header(std::string_view head, std::string_view name_and_colon) {
  for (const auto part : std::views::split(head, std::string_view("\r\n"))) {
    std::string_view line(part);
    if (line.size() < name_and_colon.size() ||
        ::strncasecmp(&line.front(), &name_and_colon.front(), name_and_colon.size()) != 0) {
      continue;
    }
    return line.substr(std::min(line.find_first_not_of(" \t", name_and_colon.size()), line.size()));
  }
  return {};
}

/// Nothing for one that is malformed, too large or cut off.
std::optional<HttpRequest> read_request(const Descriptor& socket) {
  constexpr std::string_view blank_line = "\r\n\r\n";
  std::string received;
  while (!received.contains(blank_line)) {
    if (received.size() > longest_head || !receive_more(socket, received)) return std::nullopt;
  }
  const std::string head = received.substr(0, received.find(blank_line));
  const std::size_t method_end = head.find(' ');
  const std::size_t target_end = head.find(" HTTP/1.");
  if (target_end == std::string::npos || target_end == method_end) return std::nullopt;

  std::size_t length = 0;
  const std::string_view stated = header(head, "Content-Length:");
  if (!stated.empty() && std::from_chars(stated.begin(), stated.end(), length).ec != std::errc())
    return std::nullopt;
  if (length > longest_body) return std::nullopt;
  received.erase(0, head.size() + blank_line.size());
  while (received.size() < length) {
    if (!receive_more(socket, received)) return std::nullopt;
  }
  return HttpRequest{.method = head.substr(0, method_end),
                     .target = head.substr(method_end + 1, target_end - method_end - 1),
                     .host = std::string(header(head, "Host:")),
                     .origin = std::string(header(head, "Origin:")),
                     .body = received.substr(0, length)};
}

void answer(const Descriptor& socket, const HttpServer::Handler& handler) {
  const std::optional<HttpRequest> request = read_request(socket);
  const HttpResponse response = request ? handler(*request) : HttpResponse{.status = "400 Bad Request"};
  const std::string bytes = fmt::format(
      "HTTP/1.1 {}\r\nContent-Type: {}; charset=utf-8\r\nContent-Length: {}\r\nConnection: close\r\n"
      "Cache-Control: no-store\r\nX-Content-Type-Options: nosniff\r\n"
      "Content-Security-Policy: frame-ancestors 'none'\r\n\r\n{}",
      response.status, response.type, response.body.size(), response.body);
  send_bytes(socket.get(), bytes, /*blocks=*/true);
}

}  // namespace

HttpServer::HttpServer(std::uint16_t port) : port_(port), listener_(listen_on_loopback(port_)) {}

void HttpServer::serve(const Handler& handler) const {
  std::counting_semaphore<most_connections> room(most_connections);
  while (true) {
    room.acquire();
    std::thread([&, socket = accept_connection(listener_.get(), socket_timeout)] {
      if (socket) answer(socket, handler);
      room.release();
    }).detach();
  }
}

}  // namespace graphlens::cli
