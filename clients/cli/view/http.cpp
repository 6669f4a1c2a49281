#include "clients/cli/view/http.h"

#include <fmt/format.h>
#include <netinet/in.h>
#include <strings.h>
#include <sys/socket.h>

#include <array>
#include <charconv>
#include <optional>
#include <ranges>
#include <semaphore>
#include <thread>

namespace graphlens::cli {
namespace {

/// A browser sends every cookie of every program on this host.
constexpr std::size_t longest_head = 64UZ << 10U;
constexpr std::size_t longest_body = 1UZ << 20U;
constexpr std::ptrdiff_t most_connections = 64;
constexpr timeval patience{.tv_sec = 10};

bool receive_more(const Descriptor& socket, std::string& received) {
  std::array<char, 16384> buffer{};
  const ssize_t count = ::recv(socket.get(), buffer.data(), buffer.size(), 0);
  if (count > 0) received.append(buffer.data(), static_cast<std::size_t>(count));
  return count > 0;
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
  for (const int option : {SO_RCVTIMEO, SO_SNDTIMEO}) {
    ::setsockopt(socket.get(), SOL_SOCKET, option, &patience, sizeof patience);
  }
  const std::optional<HttpRequest> request = read_request(socket);
  const HttpResponse response = request ? handler(*request) : HttpResponse{.status = "400 Bad Request"};
  const std::string bytes = fmt::format(
      "HTTP/1.1 {}\r\nContent-Type: {}; charset=utf-8\r\nContent-Length: {}\r\nConnection: close\r\n"
      "Cache-Control: no-store\r\nX-Content-Type-Options: nosniff\r\n"
      "Content-Security-Policy: frame-ancestors 'none'\r\n\r\n{}",
      response.status, response.type, response.body.size(), response.body);
  for (std::size_t sent = 0; sent < bytes.size();) {
    const ssize_t count = ::send(socket.get(), &bytes[sent], bytes.size() - sent, MSG_NOSIGNAL);
    if (count <= 0) return;
    sent += static_cast<std::size_t>(count);
  }
}

}  // namespace

HttpServer::HttpServer(std::uint16_t port)
    : listener_(::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)), port_(port) {
  sockaddr_in address{.sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
  auto* const generic = reinterpret_cast<sockaddr*>(&address);
  socklen_t size = sizeof address;
  const int yes = 1;
  if (!listener_ || ::setsockopt(listener_.get(), SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes) != 0 ||
      ::bind(listener_.get(), generic, size) != 0 || ::listen(listener_.get(), SOMAXCONN) != 0 ||
      ::getsockname(listener_.get(), generic, &size) != 0) {
    throw_errno(fmt::format("cannot listen on 127.0.0.1:{}", port));
  }
  port_ = ntohs(address.sin_port);
}

void HttpServer::serve(const Handler& handler) const {
  std::counting_semaphore<most_connections> room(most_connections);
  while (true) {
    room.acquire();
    std::thread([&, socket = Descriptor(::accept4(listener_.get(), nullptr, nullptr, SOCK_CLOEXEC))] {
      if (socket) answer(socket, handler);
      room.release();
    }).detach();
  }
}

}  // namespace graphlens::cli
