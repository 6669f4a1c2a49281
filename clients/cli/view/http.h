#pragma once

#include <cstdint>
#include <functional>
#include <string>

#include "os/descriptor.h"

// As much of HTTP/1.1 as one page needs: one request for each connection, on the loopback interface only.
namespace graphlens::cli {

struct HttpRequest {
  std::string method;
  std::string target;
  std::string host;
  /// Empty unless a page sent it.
  std::string origin;
  std::string body;
};

struct HttpResponse {
  std::string status = "200 OK";
  std::string type = "text/plain";
  std::string body;
};

class HttpServer {
 public:
  using Handler = std::function<HttpResponse(const HttpRequest&)>;

  /// Port 0 is any that is free. Throws if it cannot be had.
  explicit HttpServer(std::uint16_t port);

  [[nodiscard]] std::uint16_t port() const { return port_; }
  /// Each connection gets a thread of its own.
  [[noreturn]] void serve(const Handler& handler) const;

 private:
  std::uint16_t port_;
  Descriptor listener_;
};

}  // namespace graphlens::cli
